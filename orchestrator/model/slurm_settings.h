#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/base/units.h"

namespace sweep {

// The sweep file's `slurm` key.
struct SlurmSettings {
  enum class Mode { kAuto, kJobs, kSteps };

  Mode mode = Mode::kAuto;
  std::optional<std::string> partition;
  std::optional<std::string> account;
  std::optional<Seconds> time;
  std::vector<std::string> options;  // extra arguments for sbatch
  Seconds poll = 30;                 // the interval between calls of squeue
  Seconds file_wait = 60;  // how late a file may appear on another host; NFS caches attributes for 60s
};

}  // namespace sweep
