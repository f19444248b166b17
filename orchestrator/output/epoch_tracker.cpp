#include "orchestrator/output/epoch_tracker.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace sweep {

std::optional<EpochReport> EpochTracker::add(const Reading& reading, Seconds now) {
  for (const Metric& metric : reading.metrics) {
    const auto earlier = std::ranges::find(waiting_, metric.name, &Metric::name);
    if (earlier == waiting_.end()) {
      waiting_.push_back(metric);
    } else {
      earlier->value = metric.value;
    }
  }
  if (!reading.epoch) {
    if (reading.has_step) return std::nullopt;
    if (numbering_ == Numbering::kUnnamed) return begin_epoch(latest_ + 1, reading.seconds, now);
    // A final score, say: it belongs to the latest epoch, but took none of its time.
    return latest_ == 0 ? std::nullopt : std::optional(report(latest_, std::nullopt));
  }

  const std::int64_t epoch = number_of(*reading.epoch);
  if (epoch > latest_) return begin_epoch(epoch, reading.seconds, now);
  if (epoch < latest_) return report(epoch, reading.seconds);
  latest_ended_ = now;
  latest_time_is_stated_ |= reading.seconds.has_value();
  return report(epoch, latest_time_is_stated_ ? reading.seconds : now - latest_began_);
}

std::optional<EpochReport> EpochTracker::finish(bool succeeded, Seconds now) {
  if (waiting_.empty()) return std::nullopt;
  const std::int64_t last = latest_ > 0 ? latest_ : earlier_epochs_;
  const bool only_steps = latest_ == 0 && numbering_ == Numbering::kUnnamed;
  if (last == 0 || (only_steps && succeeded)) return begin_epoch(1, std::nullopt, now);
  // Figures from an epoch that was cut short must not overwrite those of a whole one.
  return succeeded ? std::optional(report(last, std::nullopt)) : std::nullopt;
}

std::int64_t EpochTracker::number_of(double named_epoch) {
  const auto epoch = static_cast<std::int64_t>(std::ceil(named_epoch));
  if (numbering_ == Numbering::kUnnamed)
    new_numbering_ = numbering_ = epoch == 0 ? Numbering::kFromZero : Numbering::kFromOne;
  return std::max<std::int64_t>(1, epoch + (numbering_ == Numbering::kFromZero ? 1 : 0));
}

EpochReport EpochTracker::begin_epoch(std::int64_t epoch, std::optional<Seconds> stated, Seconds now) {
  latest_began_ = std::exchange(latest_ended_, now);
  latest_time_is_stated_ = stated.has_value();
  const Seconds measured = now - latest_began_;
  if (std::exchange(was_suspended_, false) && stated) stated = std::min(*stated, measured);
  EpochReport begun = report(epoch, stated.value_or(measured));
  begun.supersedes = std::exchange(latest_, epoch) == 0;
  return begun;
}

EpochReport EpochTracker::report(std::int64_t epoch, std::optional<Seconds> seconds) {
  return {.epoch = epoch,
          .seconds = seconds,
          .metrics = std::exchange(waiting_, {}),
          .fixes_numbering = std::exchange(new_numbering_, {})};
}

}  // namespace sweep
