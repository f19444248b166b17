#include "orchestrator/ingest/epoch_tracker.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

namespace sweep {

void EpochTracker::add_tagged(const ParsedLine& parsed, Seconds now) {
  if (!parsed.epoch && announced_epoch_ && !parsed.has_step) {
    ParsedLine named = parsed;
    named.epoch = announced_epoch_;
    return add_free_text(named, now);
  }
  buffer_metrics(parsed);
  if (!parsed.epoch) {
    if (numbering_ == Numbering::kUnknown && !parsed.has_step)
      return assign_to_epoch(latest_epoch_ + 1, parsed, now);
    return add_without_epoch(parsed);
  }
  if (wants_free_text()) {
    set_numbering(*parsed.epoch == 0 ? Numbering::kFromZero : Numbering::kFromOne);
    if (epoch_number_of(*parsed.epoch) < latest_epoch_) start_over();
  }
  assign_to_epoch(epoch_number_of(*parsed.epoch), parsed, now);
}

void EpochTracker::add_free_text(const ParsedLine& parsed, Seconds now) {
  buffer_metrics(parsed);
  if (!parsed.epoch) return add_without_epoch(parsed);
  if (numbering_ == Numbering::kUnknown)
    set_numbering(*parsed.epoch == 0 ? Numbering::kFreeTextFromZero : Numbering::kFreeTextFromOne);
  assign_to_epoch(epoch_number_of(*parsed.epoch), parsed, now);
}

void EpochTracker::announce(double epoch, Seconds now) {
  announced_epoch_ = epoch;
  clock_.mark_beginning(now);
}

void EpochTracker::start_tagged_fold() {
  starts_fold_ = true;
  earlier_folds_epochs_ = latest_epoch_;
}

void EpochTracker::start_over() {
  latest_epoch_ = 0;
  starts_fold_ = false;
  if (earlier_epochs_ == 0 && wants_free_text()) numbering_ = Numbering::kUnknown;
  clock_.forget_epochs();
}

void EpochTracker::finish(bool succeeded, Seconds now) {
  if (buffered_metrics_.empty()) return;
  const std::int64_t last = latest_epoch_ > 0 ? latest_epoch_ : earlier_epochs_;
  const bool only_steps = latest_epoch_ == 0 && numbering_ == Numbering::kUnknown;
  if (last == 0 || (only_steps && succeeded)) return assign_to_epoch(1, {}, now);
  // Metrics from an unfinished epoch must not overwrite those of the last complete one.
  std::erase_if(buffered_metrics_, [&](const Metric& metric) {
    return std::ranges::find(latest_metrics_, metric.name, &Metric::name) != latest_metrics_.end();
  });
  if (succeeded && !buffered_metrics_.empty()) add_report(last, std::nullopt);
}

std::vector<EpochReport> EpochTracker::take_reports() {
  const EpochClock::Corrections corrections = clock_.take_corrections();
  if (corrections.empty()) return std::exchange(reports_, {});
  std::unordered_map<std::int64_t, std::size_t> last_timed;  // by epoch, an index into `reports_`
  for (std::size_t i = 0; i < reports_.size(); ++i) {
    if (reports_[i].seconds) last_timed[reports_[i].epoch] = i;
  }
  for (const auto& [epoch, seconds] : corrections) {
    const auto [entry, is_new] = last_timed.emplace(epoch, reports_.size());
    if (is_new) reports_.push_back({.epoch = epoch});
    reports_[entry->second].seconds = seconds;
  }
  return std::exchange(reports_, {});
}

// One more than the limit is kept, so that `MetricCollector` can warn of it.
bool EpochTracker::has_room(const std::vector<Metric>& metrics, const Metric& metric) const {
  return metrics.size() <= kMaxMetrics + 1 || metric.name == objective_ ||
         std::ranges::find(metrics, metric.name, &Metric::name) != metrics.end();
}

void EpochTracker::buffer_metrics(const ParsedLine& parsed) {
  for (const Metric& metric : parsed.metrics) {
    if (has_room(buffered_metrics_, metric)) set_metric(buffered_metrics_, metric);
  }
}

void EpochTracker::set_numbering(Numbering numbering) {
  new_numbering_ = numbering_ = numbering;
}

std::int64_t EpochTracker::epoch_number_of(double named_epoch) const {
  const bool from_zero = numbering_ == Numbering::kFromZero || numbering_ == Numbering::kFreeTextFromZero;
  return earlier_folds_epochs_ +
         std::max<std::int64_t>(1, static_cast<std::int64_t>(std::ceil(named_epoch)) + (from_zero ? 1 : 0));
}

void EpochTracker::assign_to_epoch(std::int64_t epoch, const ParsedLine& parsed, Seconds now) {
  announced_epoch_.reset();
  if (epoch < latest_epoch_) {
    add_report(epoch, parsed.seconds);
  } else if (epoch == latest_epoch_) {
    add_report(epoch, clock_.extend(parsed, now));
  } else {
    latest_metrics_.clear();
    const bool is_first = std::exchange(latest_epoch_, epoch) == 0;
    EpochReport& report = add_report(epoch, clock_.begin(epoch, parsed, now));
    report.supersedes = is_first;
    report.starts_fold = std::exchange(starts_fold_, false);
  }
}

// A line such as a final score belongs to the latest epoch, but does not add to its duration.
void EpochTracker::add_without_epoch(const ParsedLine& parsed) {
  if (!parsed.has_step && latest_epoch_ > 0) add_report(latest_epoch_, std::nullopt);
}

EpochReport& EpochTracker::add_report(std::int64_t epoch, std::optional<Seconds> seconds) {
  for (const Metric& metric : buffered_metrics_) {
    if (epoch >= latest_epoch_ && has_room(latest_metrics_, metric)) set_metric(latest_metrics_, metric);
  }
  return reports_.emplace_back(EpochReport{.epoch = epoch,
                                           .seconds = seconds,
                                           .metrics = std::exchange(buffered_metrics_, {}),
                                           .detected_numbering = std::exchange(new_numbering_, {})});
}

}  // namespace sweep
