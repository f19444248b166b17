#include "orchestrator/telemetry/cpus.h"

#include <sched.h>

#include <algorithm>
#include <array>

#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"

namespace sweep {
namespace {

std::optional<double> quota_of(const fs::path& group) {
  const auto read = [&](const char* name) {
    return std::string(trim(try_read_file(group / name).value_or("")));
  };
  std::string pair = read("cpu.max");
  if (pair.empty()) pair = read("cpu.cfs_quota_us") + " " + read("cpu.cfs_period_us");
  // No limit is "max" in v2, and -1 in v1.
  const auto parts = split(pair, ' ');
  const double quota = parse_real(parts.front()).value_or(-1);
  const double period = parse_real(parts.back()).value_or(0);
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

int schedulable_cpus() {
  std::array<cpu_set_t, 8> sets{};  // one holds only 1,024
  return ::sched_getaffinity(0, sizeof sets, sets.data()) == 0 ? CPU_COUNT_S(sizeof sets, sets.data()) : 1;
}

}  // namespace

std::optional<double> cpu_quota(const fs::path& root) {
  std::optional<double> tightest;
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
      const auto quota = quota_of(mount / group);
      if (quota && (!tightest || *quota < *tightest)) tightest = quota;
      if (group.empty()) break;
    }
  }
  return tightest;
}

int usable_cpus(const fs::path& root) {
  const int cpus = schedulable_cpus();
  return std::max(1, static_cast<int>(std::min<double>(cpus, cpu_quota(root).value_or(cpus))));
}

}  // namespace sweep
