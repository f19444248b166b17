#pragma once

#include <optional>

#include "orchestrator/base/file.h"

namespace sweep {

// The tightest CPU quota of our control group and those above it, v1 or v2, in CPUs.
std::optional<double> cpu_quota(const fs::path& root = "/");

// The CPUs that we may be scheduled on, or fewer under a quota.
int usable_cpus(const fs::path& root = "/");

}  // namespace sweep
