#include "orchestrator/ingest/running_total.h"

namespace sweep {

Seconds RunningTotal::add(double epoch, Seconds printed) {
  if (!is_total_) return printed;
  if (recent_.empty()) {
    first_epoch_ = epoch;
    recent_.emplace_back(epoch, printed);
    return latest_time_ = printed;
  }
  const auto [previous_epoch, previous] = recent_.back();
  if (epoch <= previous_epoch) return latest_time_;
  const Seconds each = (printed - previous) / (epoch - previous_epoch);
  if (!is_sure_ && each < 0.2 * printed / (epoch - first_epoch_ + 1)) {
    is_total_ = false;
    corrections_.assign(recent_.begin() + 1, recent_.end());
    return printed;
  }
  is_sure_ |= recent_.size() + 1 >= kValuesToBeSure;
  if (is_sure_) recent_.clear();
  recent_.emplace_back(epoch, printed);
  // A total that falls has started again, as in the next fold.
  return latest_time_ = each < 0 ? printed : each;
}

}  // namespace sweep
