#pragma once

#include <optional>
#include <vector>

#include "orchestrator/base/file.h"

namespace sweep {

// The CPUs in this process's affinity mask, in ascending order.
std::vector<int> schedulable_cpus();

// The folders of this process's CPU cgroup and of its ancestors, for cgroup v1 or v2.
std::vector<fs::path> cpu_cgroups(const fs::path& root = "/");

// The smallest CPU quota of those cgroups, in CPUs. Nothing if none has a quota.
std::optional<double> cpu_quota(const fs::path& root = "/");

// The number of schedulable CPUs, or fewer under a quota. It is at least 1.
int usable_cpus(const fs::path& root = "/");

}  // namespace sweep
