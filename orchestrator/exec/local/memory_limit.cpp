#include "orchestrator/exec/local/memory_limit.h"

#include <algorithm>
#include <cmath>

#include "orchestrator/platform/process_memory.h"

namespace sweep::guardian {
namespace {

constexpr Seconds kMinCheckInterval = 0.05;
constexpr Seconds kMaxCheckInterval = 2;
constexpr double kShareOfTimeForChecks = 0.01;

}  // namespace

MemoryLimit::MemoryLimit(std::optional<std::int64_t> bytes)
    : limit_(bytes.value_or(0)), next_check_at_(bytes ? monotonic_seconds() + kMinCheckInterval : INFINITY) {}

// Returns 0 if the tree is certainly within the limit.
std::int64_t MemoryLimit::measure(const std::vector<ProcessInfo>& tree) const {
  // Reading PSS is slow, so check RSS first. It counts a shared page once for each process, so it is never
  // less.
  std::int64_t resident = 0;
  for (const ProcessInfo& process : tree) resident += process.resident_bytes;
  if (resident <= limit_) return 0;

  std::int64_t used = 0;
  for (const ProcessInfo& process : tree) {
    if (shares_memory_with_parent(process)) continue;
    const auto share = proportional_bytes(process.pid);
    used += share ? *share : process_info(process.pid).value_or(ProcessInfo()).resident_bytes;
  }
  return used;
}

bool MemoryLimit::is_exceeded(const ListProcesses& list) {
  const Seconds began = monotonic_seconds();
  if (began < next_check_at_) return false;

  std::int64_t used = measure(list());
  // Each process's share of a page changes as others come and go, so one high sum is not enough for a kill.
  if (used > limit_) used = std::min(used, measure(list()));
  peak_bytes_ = std::max(peak_bytes_, used);

  const Seconds now = monotonic_seconds();
  next_check_at_ =
      now + std::clamp((now - began) / kShareOfTimeForChecks, kMinCheckInterval, kMaxCheckInterval);
  return used > limit_;
}

}  // namespace sweep::guardian
