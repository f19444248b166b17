#pragma once

#include "orchestrator/config/sweep_file.h"
#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// A trial that is ready to run again from the start, with the sweep file of its last attempt.
struct StoredTrial {
  LoadedSweep sweep;
  Trial trial;
};

// `attempt` is one of `SweepReader::attempts`.
std::vector<std::string> files_changed_since(const LoadedSweep& sweep, const Fields& attempt);

// Warns if its code has changed since.
StoredTrial load_stored_trial(const SweepReader& reader, std::int64_t number);

}  // namespace sweep
