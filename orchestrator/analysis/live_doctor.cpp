#include "orchestrator/analysis/live_doctor.h"

#include <algorithm>
#include <utility>

#include "orchestrator/analysis/trial_findings.h"

namespace sweep {
namespace {

// Keeps the beginning, which is the norm, and the recent past.
template <typename Item>
bool forget_the_middle(std::vector<Item>& items) {
  constexpr std::ptrdiff_t kMost = 2048;
  if (std::ssize(items) <= kMost) return false;
  items.erase(items.begin() + kMost / 4, items.end() - kMost / 4);
  return true;
}

}  // namespace

void LiveDoctor::on_epoch(const Trial& trial, const EpochReport& report) {
  const auto [entry, is_new] = running_.try_emplace(trial.number);
  Timeline& timeline = entry->second.timeline;
  if (is_new) timeline = {trial.number, trial.point};
  EpochReport timing = report;
  // The names alone show whether two epochs report the same things.
  if (timing.metrics.size() > 16)
    std::erase_if(timing.metrics, [](const Metric& each) { return phase_of(each.name).empty(); });
  timeline.add(timing);
  entry->second.seconds += report.seconds.value_or(0);
  entry->second.has_gap |= forget_the_middle(timeline.epochs);
}

std::vector<Finding> LiveDoctor::on_usage(const Trial& trial, const UsageReport& report) {
  const auto entry = running_.find(trial.number);
  if (entry == running_.end()) return {};
  Followed& followed = entry->second;
  followed.timeline.add(report);
  forget_the_middle(followed.timeline.usage);
  if (followed.readings_to_skip > 0) {
    --followed.readings_to_skip;
    return {};
  }
  // A look takes longer as the epochs add up.
  if (report.resources[Sensor::kMeasuredSeconds] < 10)
    followed.readings_to_skip = followed.timeline.epochs.size() / 32;
  return look_at(followed, false);
}

std::vector<Finding> LiveDoctor::on_end(const Trial& trial) {
  auto entry = running_.extract(trial.number);
  return entry ? look_at(entry.mapped(), true) : std::vector<Finding>();
}

std::vector<Finding> LiveDoctor::look_at(Followed& followed, bool has_ended) {
  constexpr Seconds kShortestTrial = 0.05;
  if (followed.seconds < kShortestTrial) return {};
  TrialFindings examined = examine_trial(followed.timeline);
  std::vector<Finding> news;
  for (Finding& finding : examined.findings) {
    // Its shape and cause may read differently as epochs come in, but it is the same slowdown.
    const Cause cause = finding.explanation.cause;
    const bool is_later = finding.epoch > followed.told_until;
    const bool is_worse = !followed.has_gap && finding.epoch > followed.told_from &&
                          finding.kind == FindingKind::kStep && finding.ratio() >= 2 * followed.worst;
    if ((is_later && !followed.told.contains(cause)) || is_worse) {
      news.push_back(finding);
      followed.told.insert(cause);
      followed.told_from = finding.epoch;
    }
    followed.worst = std::max(followed.worst, finding.ratio());
    followed.told_until = std::max(followed.told_until, finding.last_epoch);
  }
  if (examined.steady.epochs < (has_ended ? 1 : 2)) return news;
  auto finding = peers_.judge(followed.timeline, examined.steady);
  if (has_ended) peers_.add(followed.timeline, examined.steady, finding);
  if (finding && !std::exchange(followed.is_slow_from_start, true)) {
    const Cause cause = finding->explanation.cause;
    const bool is_new = followed.told.insert(cause).second;
    if (std::exchange(lasting_cause_, cause) != cause && is_new) news.push_back(std::move(*finding));
  }
  if (has_ended && followed.told.empty()) lasting_cause_.reset();
  return news;
}

}  // namespace sweep
