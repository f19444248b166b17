#pragma once

#include <vector>

#include "orchestrator/config/sweep_file.h"

namespace sweep {

inline constexpr std::int64_t kMaxCodeBytes = 64 << 20;

// The files that a snapshot copies.
struct CodeFiles {
  fs::path root;                // `workdir`, or the folder that holds both it and the script
  std::vector<fs::path> files;  // from `root`, in order
};

// Finds the source and settings files under `workdir` and beside the script. Throws UsageError past the
// limits.
CodeFiles find_code_files(const LoadedSweep& sweep);

}  // namespace sweep
