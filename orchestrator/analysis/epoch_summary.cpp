#include "orchestrator/analysis/epoch_summary.h"

#include <algorithm>

#include "orchestrator/model/statistics.h"

namespace sweep {
namespace {

using enum Sensor;

bool covers_enough_time(const Resources& readings, Seconds total) {
  return readings[kMeasuredSeconds] >= 0.25 * total;
}

// Adds up the readings of these epochs. A reading that also covers other epochs, or start-up, is used only if
// the rest cover too little time.
Resources resources_of(const Timeline& timeline, EpochList epochs, Seconds total) {
  Resources inside;
  Resources overlapping;
  for (const UsageReport& usage : timeline.usage) {
    const auto first = std::ranges::lower_bound(epochs, usage.first_epoch, {}, &Epoch::number);
    const auto last = std::ranges::upper_bound(epochs, usage.last_epoch, {}, &Epoch::number);
    if (first >= last) continue;
    overlapping.append(usage.resources);
    Seconds covered = 0;
    for (const Epoch* epoch : std::span(first, last)) covered += epoch->seconds;
    const bool is_within_epochs = usage.resources[kMeasuredSeconds] <= 1.25 * covered &&
                                  usage.resources.has(kThreads) && &usage != &timeline.usage.front();
    if (last - first == usage.epochs && is_within_epochs) inside.append(usage.resources);
  }
  return covers_enough_time(inside, total) ? inside : overlapping;
}

std::vector<Metric> phases_of(EpochList epochs, Seconds epoch_seconds) {
  std::vector<Metric> phases;
  for (const Metric& metric : epochs.back()->metrics) {
    if (phase_of(metric.name).empty()) continue;
    std::vector<double> values;
    for (const Epoch* epoch : epochs) {
      if (const double value = epoch->metric(metric.name); value >= 0) values.push_back(value);
    }
    // A time longer than the epoch is a running total or is in another unit, so it is not a phase.
    if (const double typical = median(values); typical <= 1.1 * epoch_seconds)
      phases.push_back({std::string(phase_of(metric.name)), typical});
  }
  return phases;
}

EpochRange longest_run(const Timeline& timeline, EpochList epochs) {
  EpochList longest;
  for (std::size_t begin = 0, end = 1; end <= epochs.size(); ++end) {
    if (end < epochs.size() && epochs[end] == epochs[end - 1] + 1) continue;
    if (end - begin > longest.size()) longest = epochs.subspan(begin, end - begin);
    begin = end;
  }
  return {timeline.trial.value_or(0), longest.front()->number,
          longest.back()->number + (timeline.is_by_step ? longest.back()->count - 1 : 0),
          timeline.is_by_step};
}

}  // namespace

bool EpochSummary::is_mostly_unmeasured() const {
  return resources.has(kMeasuredSeconds) &&
         !covers_enough_time(resources, seconds * static_cast<double>(epochs));
}

// Threads that hand work to each other, as TensorFlow's do, queue for an instant at every turn, and would be
// no faster with more CPUs. Their waiting is a loss only as far as the trial gets fewer cores than usual.
double EpochSummary::share_waiting_for_cpu(double usual_cores) const {
  constexpr Seconds kMinRealWait = 0.5e-3;
  const double waiting = rate(kRunQueue);
  const double demand = std::max(rate(kCpu) + waiting, 1.0);
  if (!(waiting < kMinRealWait * rate(kTimeSlices))) return waiting / demand;
  const double wanted = std::fmax(usual_cores, 1);
  return std::min(waiting, std::max(wanted - rate(kCpu), 0.0)) / wanted;
}

double EpochSummary::share_stolen() const {
  const double busy = rate(kCpu) + rate(kSiblingCpu) + rate(kOtherCpu);
  return rate(kSteal) / std::max(busy + rate(kSteal), 1.0);
}

// The kernel sums throttled time over all CPUs and over the whole cgroup, so divide by the group's demand.
double EpochSummary::share_throttled() const {
  const double throttled = rate(kThrottled);
  return throttled / std::fmax(1, throttled + rate(kCpu) + std::fmax(rate(kSiblingCpu), 0));
}

EpochSummary summarize_epochs(const Timeline& timeline, EpochList epochs) {
  if (epochs.empty()) return {};
  std::vector<Seconds> times(epochs.size());
  std::ranges::transform(epochs, times.begin(), &Epoch::seconds);
  const Seconds typical = median(times);
  std::size_t count = 0;
  for (const Epoch* epoch : epochs) count += static_cast<std::size_t>(epoch->count);
  return {typical, count, resources_of(timeline, epochs, typical * static_cast<double>(count)),
          phases_of(epochs, typical), longest_run(timeline, epochs)};
}

}  // namespace sweep
