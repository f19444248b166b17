#include "orchestrator/ingest/epoch_tracker.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

namespace sweep {
namespace {

void merge_into(std::vector<Metric>& merged, const std::vector<Metric>& later) {
  for (const Metric& metric : later) set_metric(merged, metric);
}

const Metric* find_metric(const std::vector<Metric>& metrics, const std::string& name) {
  const auto found = std::ranges::find(metrics, name, &Metric::name);
  return found == metrics.end() ? nullptr : &*found;
}

}  // namespace

void EpochTracker::add_tagged(const ParsedLine& parsed, Seconds now) {
  if (parsed.epoch) {
    if (wants_free_text()) {
      set_numbering(*parsed.epoch == 0 ? Numbering::kFromZero : Numbering::kFromOne);
      end_framework_loop();
      if (epoch_number_of(*parsed.epoch) < latest_epoch_) start_over();
    }
    has_only_counted_epochs_ = false;
    return add_line(epoch_number_of(*parsed.epoch), parsed, now);
  }
  if (parsed.has_step) return add_line(std::nullopt, parsed, now);
  if (has_epoch_begun_) return add_line(latest_epoch_ + 1, parsed, now);
  if (announced_epoch_) {
    ParsedLine named = parsed;
    named.epoch = announced_epoch_;
    return add_free_text(named, now);
  }
  const bool is_counted = numbering_ == Numbering::kUnknown && !has_logged_epochs_ && !has_folds_of_steps_;
  add_line(is_counted ? std::optional(++counted_tagged_lines_) : std::nullopt, parsed, now);
}

void EpochTracker::add_free_text(const ParsedLine& parsed, Seconds now) {
  if (is_in_framework_loop_) return add_to_current_epoch(parsed.metrics);
  if (!parsed.epoch) return add_line(std::nullopt, parsed, now);
  if (parsed.is_epoch_counted && (has_logged_epochs_ || has_folds_of_steps_))
    return add_by_position(parsed.metrics);
  if (numbering_ == Numbering::kUnknown)
    set_numbering(*parsed.epoch == 0 ? Numbering::kFreeTextFromZero : Numbering::kFreeTextFromOne);
  has_only_counted_epochs_ &= parsed.is_epoch_counted;
  const std::int64_t epoch = epoch_number_of(*parsed.epoch);
  if (has_logged_epochs_ && epoch <= latest_epoch_) starts_fold_ = false;  // the library has begun that fold
  if (has_logged_epochs_ && epoch < latest_epoch_) return add_to_current_epoch(parsed.metrics);
  add_line(epoch, parsed, now);
}

// A row may be read long after it was written, so its position says nothing.
void EpochTracker::add_file_row(const ParsedLine& parsed, Seconds now) {
  reported_epoch_.reset();
  if (!parsed.epoch) return merge_into(final_metrics_, parsed.metrics);
  has_only_counted_epochs_ = false;
  const auto epoch = static_cast<std::int64_t>(*parsed.epoch);
  if (epoch > latest_epoch_) return assign_to_epoch(epoch, parsed.metrics, parsed, now);
  add_report(epoch, parsed.metrics, parsed.seconds);
}

void EpochTracker::add_logged(std::int64_t epoch, const ParsedLine& parsed, Seconds now) {
  has_logged_epochs_ = true;
  has_only_counted_epochs_ = false;
  if (epoch <= latest_epoch_) starts_fold_ = false;  // the output has begun that fold
  add_line(epoch, parsed, now);
}

bool EpochTracker::belongs_to_latest_epoch(const std::vector<Metric>& metrics) const {
  if (latest_epoch_ == 0 || announced_epoch_ || has_epoch_begun_ || has_folds_of_steps_) return false;
  bool was_printed = false;
  for (const Metric& metric : metrics) {
    const Metric* earlier = find_metric(latest_metrics_, metric.name);
    if (earlier != nullptr && !outranks(metric.source, earlier->source)) return false;
    was_printed |= earlier != nullptr;
  }
  return was_printed || waiting_metrics_.empty();
}

void EpochTracker::add_by_position(const std::vector<Metric>& metrics) {
  reported_epoch_.reset();
  if (!belongs_to_latest_epoch(metrics)) return merge_into(waiting_metrics_, metrics);
  if (!metrics.empty()) add_report(latest_epoch_, metrics, std::nullopt);
}

void EpochTracker::add_to_next_epoch(const std::vector<Metric>& metrics) {
  reported_epoch_.reset();
  merge_into(waiting_metrics_, metrics);
}

void EpochTracker::forget(const std::string& name) {
  for (auto* metrics : {&waiting_metrics_, &step_metrics_, &latest_metrics_})
    std::erase_if(*metrics, [&](const Metric& metric) { return metric.name == name; });
}

void EpochTracker::add_to_current_epoch(const std::vector<Metric>& metrics) {
  reported_epoch_.reset();
  if (latest_epoch_ == 0 || has_epoch_begun_) return merge_into(waiting_metrics_, metrics);
  announced_epoch_.reset();
  if (!metrics.empty()) add_report(latest_epoch_, metrics, std::nullopt);
}

std::int64_t EpochTracker::epoch_of_latest_figures() const {
  if (reported_epoch_) return *reported_epoch_;
  return has_no_epochs() && !announced_epoch_ ? 0 : latest_epoch_ + 1;
}

void EpochTracker::announce(double epoch, Seconds now) {
  if (is_in_framework_loop_) return;
  announced_epoch_ = epoch;
  clock_.mark_beginning(now);
}

void EpochTracker::begin_framework_epoch(Seconds now) {
  if (are_epochs_tagged()) return;
  discard_counted_epochs();
  has_logged_epochs_ = is_in_framework_loop_ = has_epoch_begun_ = true;
  has_framework_ended_ = false;
  clock_.mark_beginning(now);
}

void EpochTracker::end_framework_loop() {
  has_framework_ended_ |= is_in_framework_loop_;
  is_in_framework_loop_ = has_epoch_begun_ = false;
}

void EpochTracker::start_tagged_fold() {
  start_fold();
  earlier_folds_epochs_ = latest_epoch_;
}

void EpochTracker::end_fold_of_steps(const std::optional<Metric>& score, Seconds now) {
  std::vector<Metric> metrics = std::exchange(step_metrics_, {});
  merge_into(metrics, std::exchange(waiting_metrics_, {}));
  merge_into(metrics, std::exchange(final_metrics_, {}));
  if (score) set_metric(metrics, *score);
  assign_to_epoch(latest_epoch_ + 1, std::move(metrics), {}, now);
  has_folds_of_steps_ = starts_fold_ = true;
}

void EpochTracker::discard_counted_epochs() {
  if (has_only_counted_epochs_ && !has_logged_epochs_ && latest_epoch_ > 0) start_over();
}

void EpochTracker::start_over() {
  latest_epoch_ = counted_tagged_lines_ = 0;
  starts_fold_ = false;
  if (earlier_epochs_ == 0 && wants_free_text()) numbering_ = Numbering::kUnknown;
  clock_.forget_epochs();
}

void EpochTracker::finish(bool succeeded, Seconds now) {
  const std::int64_t last = latest_epoch_ > 0 ? latest_epoch_ : earlier_epochs_;
  const bool ends_an_epoch = last == 0 || (has_no_epochs() && succeeded);
  // Metrics from an unfinished epoch must not overwrite those of the last complete one.
  if (!ends_an_epoch)
    std::erase_if(step_metrics_,
                  [&](const Metric& metric) { return find_metric(latest_metrics_, metric.name) != nullptr; });
  // What a library or a file logged last counts, as it does in the library's own summary.
  std::vector<Metric> metrics = std::exchange(step_metrics_, {});
  merge_into(metrics, std::exchange(waiting_metrics_, {}));
  merge_into(metrics, final_metrics_);
  if (metrics.empty()) return;
  if (ends_an_epoch) return assign_to_epoch(latest_epoch_ + 1, std::move(metrics), {}, now);
  if (succeeded) add_report(last, std::move(metrics), std::nullopt);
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

void EpochTracker::set_numbering(Numbering numbering) {
  new_numbering_ = numbering_ = numbering;
}

std::int64_t EpochTracker::epoch_number_of(double named_epoch) const {
  return earlier_folds_epochs_ + std::max<std::int64_t>(1, static_cast<std::int64_t>(std::ceil(named_epoch)) +
                                                               (is_printed_from_zero() ? 1 : 0));
}

void EpochTracker::add_line(std::optional<std::int64_t> epoch, const ParsedLine& parsed, Seconds now) {
  reported_epoch_.reset();
  merge_into(step_metrics_, parsed.metrics);
  if (epoch) return assign_to_epoch(*epoch, std::exchange(step_metrics_, {}), parsed, now);
  // A line such as a final score belongs to the latest epoch, but does not add to its duration.
  if (!parsed.has_step && latest_epoch_ > 0 && !has_folds_of_steps_)
    add_report(latest_epoch_, std::exchange(step_metrics_, {}), std::nullopt);
}

void EpochTracker::assign_to_epoch(std::int64_t epoch, std::vector<Metric> metrics, const ParsedLine& parsed,
                                   Seconds now) {
  announced_epoch_.reset();
  if (epoch < latest_epoch_) {
    add_report(epoch, std::move(metrics), parsed.seconds);
    return;
  }
  has_epoch_begun_ = false;
  if (!waiting_metrics_.empty()) {
    merge_into(waiting_metrics_, metrics);
    metrics = std::exchange(waiting_metrics_, {});
  }
  if (epoch == latest_epoch_) {
    add_report(epoch, std::move(metrics), clock_.extend(parsed, now));
    // A flood of steps needs only one report, after the one that began the epoch.
    if (const std::size_t count = reports_.size();
        parsed.step && count >= 3 && reports_[count - 2].epoch == epoch &&
        reports_[count - 3].epoch == epoch && !reports_.back().detected_numbering) {
      EpochReport& earlier = reports_[count - 2];
      merge_into(earlier.metrics, reports_.back().metrics);
      if (reports_.back().seconds) earlier.seconds = reports_.back().seconds;
      reports_.pop_back();
    }
    return;
  }
  latest_metrics_.clear();
  const bool is_first = std::exchange(latest_epoch_, epoch) == 0;
  EpochReport& report = add_report(epoch, std::move(metrics), clock_.begin(epoch, parsed, now));
  report.supersedes = is_first;
  report.starts_fold = std::exchange(starts_fold_, false);
}

EpochReport& EpochTracker::add_report(std::int64_t epoch, std::vector<Metric> metrics,
                                      std::optional<Seconds> seconds) {
  std::erase_if(metrics, [&](const Metric& metric) {
    const Metric* earlier =
        metric.source == MetricSource::kLine ? nullptr : find_metric(latest_metrics_, metric.name);
    return earlier != nullptr && outranks(earlier->source, metric.source);
  });
  if (epoch >= latest_epoch_) merge_into(latest_metrics_, metrics);
  reported_epoch_ = epoch;
  return reports_.emplace_back(EpochReport{.epoch = epoch,
                                           .seconds = seconds,
                                           .metrics = std::move(metrics),
                                           .detected_numbering = std::exchange(new_numbering_, {})});
}

}  // namespace sweep
