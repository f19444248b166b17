#include "orchestrator/ingest/epoch_tracker.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace sweep {

void EpochTracker::add_tagged(const ParsedLine& reading, Seconds now) {
  if (!reading.epoch && announced_ && !reading.has_step) {
    ParsedLine named = reading;
    named.epoch = announced_;
    return add_free_text(named, now);
  }
  hold(reading);
  if (!reading.epoch) {
    if (numbering_ == Numbering::kUnnamed && !reading.has_step) return place(latest_ + 1, reading, now);
    return place_unnamed(reading);
  }
  if (wants_free_text()) {
    fix_numbering(*reading.epoch == 0 ? Numbering::kFromZero : Numbering::kFromOne);
    if (number_of(*reading.epoch) < latest_) start_over();
  }
  place(number_of(*reading.epoch), reading, now);
}

void EpochTracker::add_free_text(const ParsedLine& reading, Seconds now) {
  hold(reading);
  if (!reading.epoch) return place_unnamed(reading);
  if (numbering_ == Numbering::kUnnamed)
    fix_numbering(*reading.epoch == 0 ? Numbering::kFreeTextFromZero : Numbering::kFreeTextFromOne);
  place(number_of(*reading.epoch), reading, now);
}

void EpochTracker::announce(double epoch, Seconds now) {
  announced_ = epoch;
  clock_.mark_beginning(now);
}

void EpochTracker::start_over() {
  latest_ = 0;
  if (earlier_epochs_ == 0 && wants_free_text()) numbering_ = Numbering::kUnnamed;
  clock_.forget_epochs();
}

void EpochTracker::finish(bool succeeded, Seconds now) {
  if (waiting_.empty()) return;
  const std::int64_t last = latest_ > 0 ? latest_ : earlier_epochs_;
  const bool only_steps = latest_ == 0 && numbering_ == Numbering::kUnnamed;
  if (last == 0 || (only_steps && succeeded)) return place(1, {}, now);
  // Figures from an epoch that was cut short must not overwrite those of a whole one.
  std::erase_if(waiting_, [&](const Metric& metric) {
    return std::ranges::find(in_latest_, metric.name, &Metric::name) != in_latest_.end();
  });
  if (succeeded && !waiting_.empty()) report(last, std::nullopt);
}

std::vector<EpochReport> EpochTracker::take_reports() {
  for (const auto& [epoch, seconds] : clock_.take_corrections()) {
    bool is_corrected = false;
    for (auto each = reports_.rbegin(); each != reports_.rend() && !is_corrected; ++each) {
      is_corrected = each->epoch == epoch && each->seconds;
      if (is_corrected) each->seconds = seconds;
    }
    if (!is_corrected) reports_.push_back({.epoch = epoch, .seconds = seconds});
  }
  return std::exchange(reports_, {});
}

void EpochTracker::hold(const ParsedLine& reading) {
  for (const Metric& metric : reading.metrics) {
    if (waiting_.size() <= kMaxMetrics) set_metric(waiting_, metric);
  }
}

void EpochTracker::fix_numbering(Numbering numbering) {
  new_numbering_ = numbering_ = numbering;
}

std::int64_t EpochTracker::number_of(double named_epoch) const {
  const bool from_zero = numbering_ == Numbering::kFromZero || numbering_ == Numbering::kFreeTextFromZero;
  return std::max<std::int64_t>(1, static_cast<std::int64_t>(std::ceil(named_epoch)) + (from_zero ? 1 : 0));
}

void EpochTracker::place(std::int64_t epoch, const ParsedLine& reading, Seconds now) {
  announced_.reset();
  if (epoch < latest_) {
    report(epoch, reading.seconds);
  } else if (epoch == latest_) {
    report(epoch, clock_.extend(reading, now));
  } else {
    in_latest_.clear();
    report(epoch, clock_.begin(epoch, reading, now)).supersedes = std::exchange(latest_, epoch) == 0;
  }
}

// A final score, say: it belongs to the latest epoch, but took none of its time.
void EpochTracker::place_unnamed(const ParsedLine& reading) {
  if (!reading.has_step && latest_ > 0) report(latest_, std::nullopt);
}

EpochReport& EpochTracker::report(std::int64_t epoch, std::optional<Seconds> seconds) {
  for (const Metric& metric : waiting_) {
    if (epoch >= latest_ && in_latest_.size() <= kMaxMetrics) set_metric(in_latest_, metric);
  }
  return reports_.emplace_back(EpochReport{.epoch = epoch,
                                           .seconds = seconds,
                                           .metrics = std::exchange(waiting_, {}),
                                           .fixes_numbering = std::exchange(new_numbering_, {})});
}

}  // namespace sweep
