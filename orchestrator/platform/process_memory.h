#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>

#include "orchestrator/base/file.h"

namespace sweep {

// Resident memory, with each shared page divided among the processes that map it.
std::optional<std::int64_t> proportional_bytes(pid_t pid, const fs::path& root = "/");

// How many processes the kernel has killed for lack of memory since it booted, in any control group.
std::optional<std::int64_t> out_of_memory_kills(const fs::path& root = "/");

}  // namespace sweep
