#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/base/units.h"

namespace sweep {

// The `slurm` key.
struct SlurmSettings {
  enum class Mode { kAuto, kJobs, kSteps };

  Mode mode = Mode::kAuto;
  std::optional<std::string> partition;
  std::optional<std::string> account;
  std::optional<Seconds> time;
  std::vector<std::string> options;  // for sbatch
  Seconds poll = 30;
  Seconds file_wait = 60;  // NFS keeps attributes that long
};

}  // namespace sweep
