#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>

#include "orchestrator/base/file.h"
#include "orchestrator/base/units.h"

namespace sweep {

// The proportional set size (PSS): resident memory, with each shared page divided among the processes that
// map it.
std::optional<std::int64_t> proportional_bytes(pid_t pid, const fs::path& root = "/");

// How many processes the kernel has killed for lack of memory since it booted, in any control group.
std::optional<std::int64_t> out_of_memory_kills(const fs::path& root = "/");

// Tells whether that count rose while an attempt ran.
class OutOfMemoryKills {
 public:
  // Reading the count is slow next to a trivial trial, so a reading from the last 0.1 s is reused.
  void mark_start();
  bool has_risen();

 private:
  std::optional<std::int64_t> count_;
  std::optional<Seconds> read_at_;
};

}  // namespace sweep
