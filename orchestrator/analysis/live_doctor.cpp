#include "orchestrator/analysis/live_doctor.h"

#include <algorithm>
#include <utility>

#include "orchestrator/analysis/slow_lines.h"
#include "orchestrator/analysis/trial_findings.h"

namespace sweep {
namespace {

// Bounds the memory of a long trial. It keeps the first items, which are the baseline, and the latest.
// Returns whether it dropped any.
template <typename Item>
bool drop_middle(std::vector<Item>& items) {
  constexpr std::ptrdiff_t kMaxItems = 2048;
  if (std::ssize(items) <= kMaxItems) return false;
  items.erase(items.begin() + kMaxItems / 4, items.end() - kMaxItems / 4);
  return true;
}

}  // namespace

LiveDoctor::MonitoredTrial& LiveDoctor::monitor(const Trial& trial) {
  const auto [entry, is_new] = running_.try_emplace(trial.number);
  if (is_new) entry->second.timeline = {trial.number, trial.point};
  return entry->second;
}

void LiveDoctor::add_earlier(const Timeline& timeline) {
  if (const auto by_step = timeline_by_step(timeline)) return add_earlier(*by_step);
  const EpochSummary steady = examine_trial(timeline).steady;
  if (steady.epochs > 0) baselines_.add(timeline, steady, baselines_.check(timeline, steady));
}

std::vector<Finding> LiveDoctor::on_window(const Trial& trial, const StepWindow& window) {
  MonitoredTrial& monitored = monitor(trial);
  std::vector<StepWindow>& windows = monitored.timeline.windows;
  if (window.is_first()) windows.clear();
  windows.push_back(window);
  // A check gets slower as the windows add up. With any epoch reported, the epochs may yet be enough.
  const bool is_due = windows.size() % (windows.size() / 32 + 1) == 0;
  return is_due && monitored.timeline.epochs.size() <= 1 ? check_trial(monitored, false)
                                                         : std::vector<Finding>();
}

void LiveDoctor::on_epoch(const Trial& trial, const EpochReport& report) {
  MonitoredTrial& monitored = monitor(trial);
  Timeline& timeline = monitored.timeline;
  EpochReport timing = report;
  // To save memory, keep only the phase times of an epoch with many metrics. With few, keep them all: their
  // count shows whether two epochs report the same things.
  if (timing.metrics.size() > 16)
    std::erase_if(timing.metrics, [](const Metric& each) { return phase_of(each.name).empty(); });
  timeline.add(timing);
  monitored.seconds += std::fmax(report.seconds.value_or(0), 0);
  monitored.has_gap |= drop_middle(timeline.epochs);
}

std::vector<Finding> LiveDoctor::on_usage(const Trial& trial, const UsageReport& report) {
  const auto entry = running_.find(trial.number);
  if (entry == running_.end()) return {};
  MonitoredTrial& monitored = entry->second;
  monitored.timeline.add(report);
  drop_middle(monitored.timeline.usage);
  if (monitored.readings_to_skip > 0) {
    --monitored.readings_to_skip;
    return {};
  }
  // A check gets slower as the epochs add up, so check less often, unless readings are far apart anyway.
  if (report.resources[Sensor::kMeasuredSeconds] < 10)
    monitored.readings_to_skip = monitored.timeline.epochs.size() / 32;
  return check_trial(monitored, false);
}

std::vector<Finding> LiveDoctor::on_end(const Trial& trial) {
  auto entry = running_.extract(trial.number);
  return entry ? check_trial(entry.mapped(), true) : std::vector<Finding>();
}

std::vector<Finding> LiveDoctor::check_trial(MonitoredTrial& monitored, bool has_ended) {
  constexpr Seconds kMinTrialSeconds = 0.05;
  const auto by_step = has_ended || monitored.timeline.epochs.size() <= 1
                           ? timeline_by_step(monitored.timeline)
                           : std::nullopt;
  if (!by_step && monitored.seconds < kMinTrialSeconds) return {};
  const Timeline& timeline = by_step ? *by_step : monitored.timeline;
  TrialFindings examined = examine_trial(timeline);
  std::vector<Finding> new_findings;
  for (Finding& finding : examined.findings) {
    // A slowdown's shape and cause may change as more epochs arrive. Report again only for a later slowdown
    // with a new cause, or for a much worse one.
    const Cause cause = finding.explanation.cause;
    const bool is_later = finding.epoch > monitored.reported_until;
    const bool is_worse = !monitored.has_gap && finding.epoch > monitored.reported_from &&
                          finding.kind == FindingKind::kStep && finding.ratio() >= 2 * monitored.worst_ratio;
    if ((is_later && !monitored.reported_causes.contains(cause)) || is_worse) {
      locate_slowdown(new_findings.emplace_back(finding),
                      [&](const EpochRange& range) { return profile_of_range(timeline.usage, range); });
      monitored.reported_causes.insert(cause);
      monitored.reported_from = finding.epoch;
    }
    monitored.worst_ratio = std::max(monitored.worst_ratio, finding.ratio());
    monitored.reported_until = std::max(monitored.reported_until, finding.last_epoch);
  }
  if (examined.steady.epochs < (has_ended ? 1 : 2)) return new_findings;
  auto finding = baselines_.check(timeline, examined.steady);
  if (has_ended) baselines_.add(timeline, examined.steady, finding);
  if (finding && !std::exchange(monitored.is_slow_from_start, true)) {
    const Cause cause = finding->explanation.cause;
    const bool is_new = monitored.reported_causes.insert(cause).second;
    if (std::exchange(ongoing_cause_, cause) != cause && is_new) new_findings.push_back(std::move(*finding));
  }
  if (has_ended && monitored.reported_causes.empty()) ongoing_cause_.reset();
  return new_findings;
}

}  // namespace sweep
