#pragma once

#include <memory>
#include <optional>

#include "orchestrator/base/file.h"

namespace sweep {

// An exclusive lock on a file. The kernel releases it when the process dies, however it dies.
// Acquire locks only while no other thread uses this class.
class FileLock {
 public:
  // Creates the file if needed. Returns nothing if another process holds the lock. Throws EnvironmentError.
  static std::optional<FileLock> try_acquire(const fs::path& file);

  // Tests the lock without taking it, so it never makes another process's `try_acquire` fail.
  static bool is_held(const fs::path& file);

 private:
  explicit FileLock(Descriptor file) : file_(std::move(file)) {}

  Descriptor file_;
  std::shared_ptr<const fs::path> posix_path_;  // set only for a POSIX lock
};

}  // namespace sweep
