#pragma once

#include <cstdio>

#include "orchestrator/store/sweep_reader.h"
#include "orchestrator/views/table.h"

namespace sweep {

// The output of `sweep show`: all that is known of one trial. CSV has only its epochs.
void write_trial_details(const SweepReader& reader, std::int64_t number, Format format, bool with_plots,
                         std::FILE* out);

}  // namespace sweep
