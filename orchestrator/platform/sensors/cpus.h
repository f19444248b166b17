#pragma once

#include <optional>
#include <vector>

#include "orchestrator/base/file.h"

namespace sweep {

std::vector<int> schedulable_cpus();  // ascending

// The folders of our control group and those above it, v1 or v2.
std::vector<fs::path> cpu_groups(const fs::path& root = "/");

// The tightest quota among them, in CPUs.
std::optional<double> cpu_quota(const fs::path& root = "/");

// The CPUs that we may be scheduled on, or fewer under a quota.
int usable_cpus(const fs::path& root = "/");

}  // namespace sweep
