#pragma once

#include "orchestrator/cli/command.h"
#include "orchestrator/views/web/page_data.h"

namespace sweep {

// The options of `report` and `serve`: the command's own, and then those that they share.
inline std::vector<Option> page_options(Option own, PageOptions& options) {
  return {std::move(own),
          {"--all", "", "Include the trials outside the present space", &options.with_outdated},
          {"--no-logs", "", "Leave out the ends of the trials' logs", &options.without_logs}};
}

}  // namespace sweep
