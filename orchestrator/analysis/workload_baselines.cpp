#include "orchestrator/analysis/workload_baselines.h"

#include <algorithm>
#include <set>

#include "orchestrator/analysis/slow_intervals.h"
#include "orchestrator/base/text.h"

namespace sweep {
namespace {

using enum Sensor;

constexpr std::size_t kMaxWorkloads = 2000;
// Only the first trials of a workload are kept, so that a gradual drift does not become the baseline.
constexpr std::size_t kMaxBaselineTrials = 5;
// The number of trials that make a baseline reliable.
constexpr std::size_t kMinReliableTrials = 3;

bool is_workload_neutral(const std::string& name) {
  static const std::set<std::string_view> kNames = {
      "lr",     "wd",        "momentum",   "beta1", "beta2", "eps",          "fold",           "rep",
      "repeat", "replicate", "repetition", "run",   "trial", "random_state", "label_smoothing"};
  return kNames.contains(name) ||
         std::ranges::any_of(std::array{"seed", "_lr", "learning_rate", "weight_decay"},
                             [&](const char* end) { return name.ends_with(end); });
}

std::string workload_key(const Timeline& timeline) {
  // A trial's only epoch includes the warm-up, so such trials are compared only with each other.
  return Value(workload_of(timeline)).identity() + (timeline.epochs.size() == 1 ? "1" : "");
}

}  // namespace

Point workload_of(const Timeline& timeline) {
  Point workload;
  for (const auto& [full_name, value] : timeline.point) {
    std::string name = lowercase(full_name.substr(full_name.rfind('.') + 1));
    std::ranges::replace(name, '-', '_');
    // The number of epochs does not affect one epoch's time, unless the script reports only once, at its end.
    if (is_epoch_count(name) && timeline.epochs.size() > 1) continue;
    if (name.find("dropout") != std::string::npos && value.is_number()) {
      workload.push_back({full_name, value.real() != 0});  // at 0 the layer may be skipped
    } else if (!is_workload_neutral(name)) {
      workload.push_back({full_name, value});
    }
  }
  return workload;
}

void WorkloadBaselines::add(const Timeline& timeline, const EpochSummary& steady,
                            const std::optional<Finding>& finding) {
  if (finding && is_external(finding->explanation.cause)) return;
  // A trial that has diverged is a bad baseline: it may skip its steps, or run them very slowly.
  if (std::ranges::any_of(timeline.epochs.back().metrics,
                          [](const Metric& each) { return std::isnan(each.value); }))
    return;
  best_cpu_clock_ = std::fmax(best_cpu_clock_, steady.gauge(kCpuClock));
  best_gpu_clock_ = std::fmax(best_gpu_clock_, steady.gauge(kGpuClock));
  const std::string key = workload_key(timeline);
  if (by_workload_.size() == kMaxWorkloads && !by_workload_.contains(key)) return;
  std::vector<EpochSummary>& summaries = by_workload_[key];
  has_comparable_trials_ |= !summaries.empty();
  // Slow trials are kept too while the baseline has few, in case the first one or two were fast by chance.
  if (summaries.size() < (finding ? kMinReliableTrials : kMaxBaselineTrials))
    summaries.insert(std::ranges::upper_bound(summaries, steady.seconds, {}, &EpochSummary::seconds), steady);
}

// Estimates the same epochs on a machine with no contention, throttling or swapping.
EpochSummary WorkloadBaselines::estimate_without_interference(const EpochSummary& steady) const {
  const double swapping = steady.rate(kMajorFaults) >= 10 ? steady.rate(kMemoryPressure) : 0;
  double speed = 1;
  for (const double share :
       {steady.share_waiting_for_cpu(1), steady.share_stolen(), steady.share_throttled(), swapping})
    speed = std::fmin(speed, 1 - share);
  if (steady.gauge(kThermalEvents) > 0 || steady.gauge(kOnAcPower) < 0.5 || steady.gauge(kPowerSaving) > 0.5)
    speed = std::fmin(speed, steady.gauge(kCpuClock) / best_cpu_clock_);
  if (steady.gauge(kGpuThrottled) >= 0.3) speed = std::fmin(speed, steady.gauge(kGpuClock) / best_gpu_clock_);

  EpochSummary ideal = steady;
  ideal.seconds *= std::max(speed, 0.01);
  ideal.phases.clear();
  Resources& readings = ideal.resources;
  for (const Sensor sensor : {kRunQueue, kOtherCpu, kSteal, kThrottled, kMemoryPressure, kSwapIn,
                              kMajorFaults, kThermalEvents, kPowerSaving, kGpuThrottled}) {
    readings[sensor] = 0;
  }
  readings[kOnAcPower] = 1;
  readings[kCpuClock] = best_cpu_clock_;
  readings[kGpuClock] = best_gpu_clock_;
  return ideal;
}

std::optional<Finding> WorkloadBaselines::check(const Timeline& timeline, const EpochSummary& steady) const {
  const auto comparable = by_workload_.find(workload_key(timeline));
  const bool has_baseline = comparable != by_workload_.end();
  const EpochSummary normal = has_baseline ? comparable->second[comparable->second.size() / 2]
                                           : estimate_without_interference(steady);
  Finding finding{.trial = timeline.trial,
                  .kind = FindingKind::kFromStart,
                  .epoch = timeline.epochs.front().number,
                  .last_epoch = timeline.epochs.back().number,
                  .normal = normal.seconds,
                  .slow = steady.seconds,
                  .compared_with = has_baseline ? Baseline::kComparableTrials : Baseline::kEstimate,
                  .normal_epochs = has_baseline ? normal.range : EpochRange(),
                  .slow_epochs = steady.range};
  if (is_worth_reporting(normal.seconds, steady.seconds, steady.epochs)) {
    finding.explanation = explain_slowdown({.normal = normal, .slow = steady, .is_estimate = !has_baseline});
    // Unless the sensors show a cause in the machine, one or two earlier trials are too few for a mild
    // slowdown.
    const bool is_baseline_reliable =
        has_baseline && (comparable->second.size() >= kMinReliableTrials || finding.ratio() >= 2);
    if (timeline.is_by_step) finding.count_in_steps();
    if (!finding.explanation.is_expected && (is_external(finding.explanation.cause) || is_baseline_reliable))
      return finding;
  }
  // The first reading may be from before the script has reached its GPU.
  if (steady.gauge(kGpusRequested) > 0 && steady.gauge(kGpuOwnProcesses) == 0 && timeline.usage.size() > 1) {
    finding.normal = finding.slow;
    finding.explanation = {Cause::kGpuUnused,
                           "The file asks for 'gpus', but the driver listed none of its processes."};
    return finding;
  }
  return std::nullopt;
}

}  // namespace sweep
