#pragma once

#include <string>

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

struct PageOptions {
  bool with_outdated = false;
  bool without_logs = false;
};

// All that the page shows, as JSON. page/data.js reads it; it is no public format.
std::string page_data(const SweepReader& reader, const PageOptions& options);

}  // namespace sweep
