#include "orchestrator/platform/sensors/cpus.h"

#include <sched.h>

#include <algorithm>
#include <array>

#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"
#include "orchestrator/platform/kernel_files.h"

namespace sweep {
namespace {

std::optional<double> quota_of(const fs::path& group) {
  std::string pair = read_kernel_text(group / "cpu.max");
  if (pair.empty())
    pair = read_kernel_text(group / "cpu.cfs_quota_us") + " " + read_kernel_text(group / "cpu.cfs_period_us");
  // No limit is "max" in v2, and -1 in v1.
  const auto parts = split(pair, ' ');
  const double quota = parse_real(parts.front()).value_or(-1);
  const double period = parse_real(parts.back()).value_or(0);
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

}  // namespace

std::vector<int> schedulable_cpus() {
  std::array<cpu_set_t, 8> sets{};  // one cpu_set_t holds only 1,024 CPUs
  if (::sched_getaffinity(0, sizeof sets, sets.data()) != 0) return {0};
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE * std::ssize(sets); ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof sets, sets.data())) cpus.push_back(cpu);
  }
  return cpus;
}

std::vector<fs::path> cpu_cgroups(const fs::path& root) {
  std::vector<fs::path> groups;
  const std::string memberships = try_read_file(root / "proc/self/cgroup").value_or("");
  for (const std::string_view line : split(memberships, '\n')) {
    const auto fields = split(line, ':');
    if (fields.size() < 3) continue;
    const auto controllers = split(fields[1], ',');
    const bool is_v2 = fields[1].empty();
    if (!is_v2 && std::ranges::find(controllers, "cpu") == controllers.end()) continue;
    const fs::path mount = root / (is_v2 ? "sys/fs/cgroup" : "sys/fs/cgroup/cpu");
    // In a container the path may be the host's, with the group itself mounted at the top.
    for (fs::path group = fs::path(line.substr(fields[0].size() + fields[1].size() + 2)).relative_path();;
         group = group.parent_path()) {
      groups.push_back(mount / group);
      if (group.empty()) break;
    }
  }
  return groups;
}

std::optional<double> cpu_quota(const fs::path& root) {
  std::optional<double> smallest;
  for (const fs::path& group : cpu_cgroups(root)) {
    const auto quota = quota_of(group);
    if (quota && (!smallest || *quota < *smallest)) smallest = quota;
  }
  return smallest;
}

int usable_cpus(const fs::path& root) {
  const auto cpus = static_cast<double>(schedulable_cpus().size());
  return std::max(1, static_cast<int>(std::min<double>(cpus, cpu_quota(root).value_or(cpus))));
}

}  // namespace sweep
