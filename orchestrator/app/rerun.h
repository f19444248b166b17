#pragma once

#include <optional>

#include "orchestrator/app/stored_trial.h"

namespace sweep {

struct RerunResult {
  bool has_succeeded = false;
  std::optional<int> interruption;  // a stop signal that we received
};

// Runs a trial on our terminal, stores nothing, and says why if it fails. Its files go to `kept_folder`, or
// else to a temporary one.
RerunResult rerun_in_foreground(const StoredTrial& stored, const std::optional<fs::path>& kept_folder);

}  // namespace sweep
