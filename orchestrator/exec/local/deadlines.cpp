#include "orchestrator/exec/local/deadlines.h"

#include <algorithm>
#include <utility>

namespace sweep::guardian {

void Deadlines::resume() {
  if (suspended_at_) origin_ = monotonic_seconds() - *std::exchange(suspended_at_, std::nullopt);
}

Seconds Deadlines::time_left() const {
  if (suspended_at_) return INFINITY;
  return kill_at_.value_or(std::min(timeout_at(), stalls_at())) - elapsed();
}

std::optional<Reason> Deadlines::next_limit() const {
  if (kill_at_) return std::nullopt;
  return timeout_at() <= stalls_at() ? Reason::kTimeout : Reason::kStalled;
}

}  // namespace sweep::guardian
