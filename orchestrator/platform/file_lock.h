#pragma once

#include <optional>

#include "orchestrator/base/file.h"

namespace sweep {

// An exclusive lock on a file. The kernel releases it when the process dies, however it dies.
class FileLock {
 public:
  // Creates the file if needed. Returns nothing if another process holds the lock. Throws EnvironmentError.
  static std::optional<FileLock> try_acquire(const fs::path& file);

  // Tests the lock without taking it, so it never makes another process's `try_acquire` fail.
  static bool is_held(const fs::path& file);

 private:
  explicit FileLock(Descriptor file) : file_(std::move(file)) {}

  Descriptor file_;
};

}  // namespace sweep
