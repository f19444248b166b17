#include "orchestrator/exec/local/deadlines.h"

#include <algorithm>
#include <utility>

namespace sweep::guardian {

void Deadlines::resume() {
  if (suspended_at_) origin_ = monotonic_seconds() - *std::exchange(suspended_at_, std::nullopt);
}

void Deadlines::set_blocked(bool is_blocked) {
  // A trial that floods its output is blocked briefly all the time, and must still reach its timeout.
  constexpr Seconds kMinCreditedBlock = 1;
  if (is_blocked == blocked_at_.has_value()) return;
  if (is_blocked) {
    blocked_at_ = elapsed();
    return;
  }
  const Seconds length = elapsed() - *std::exchange(blocked_at_, std::nullopt);
  if (length >= kMinCreditedBlock) time_blocked_ += length;
  note_output();
}

Seconds Deadlines::time_left() const {
  if (suspended_at_ || (blocked_at_ && !kill_at_)) return INFINITY;
  return kill_at_.value_or(std::min(timeout_at(), stalls_at())) - elapsed();
}

std::optional<Reason> Deadlines::next_limit() const {
  if (kill_at_) return std::nullopt;
  return timeout_at() <= stalls_at() ? Reason::kTimeout : Reason::kStalled;
}

}  // namespace sweep::guardian
