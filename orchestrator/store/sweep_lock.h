#pragma once

#include <optional>

#include "orchestrator/base/file.h"

namespace sweep {

// Held by the one process that runs or deletes a sweep. The kernel drops it when that process dies,
// however it dies, so it shows at once whether a sweep is alive.
class SweepLock {
 public:
  // Nothing when another process holds it. Throws EnvironmentError when the folder cannot be written.
  static std::optional<SweepLock> try_acquire(const fs::path& sweep_folder);

  // Looks without taking, so that a reader never gets in a runner's way.
  static bool is_held(const fs::path& sweep_folder);

 private:
  explicit SweepLock(Descriptor file) : file_(std::move(file)) {}

  Descriptor file_;
};

}  // namespace sweep
