#pragma once

#include <string>

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

struct PageOptions {
  bool with_outdated = false;
  bool without_logs = false;
};

// All that the page shows, as JSON. Only page/data.js reads it, so the format is free to change.
std::string page_data(const SweepReader& reader, const PageOptions& options);

}  // namespace sweep
