#include "orchestrator/analysis/peers.h"

#include <algorithm>
#include <set>

#include "orchestrator/analysis/shapes.h"
#include "orchestrator/base/text.h"

namespace sweep {
namespace {

using enum Sensor;

constexpr std::size_t kMostKindsOfWork = 2000;
constexpr std::size_t kPeersKept = 5;  // the first, so that a slow drift does not become the norm

constexpr std::size_t kFirmNorm = 3;

bool leaves_work_alone(const std::string& name) {
  static const std::set<std::string_view> kNames = {
      "lr",     "wd",        "momentum",   "beta1", "beta2", "eps",          "fold",           "rep",
      "repeat", "replicate", "repetition", "run",   "trial", "random_state", "label_smoothing"};
  return kNames.contains(name) ||
         std::ranges::any_of(std::array{"seed", "_lr", "learning_rate", "weight_decay"},
                             [&](const char* end) { return name.ends_with(end); });
}

std::string key_of(const Timeline& timeline) {
  // A lone epoch includes the warm-up.
  return Value(work_of(timeline)).identity() + (timeline.epochs.size() == 1 ? "1" : "");
}

}  // namespace

Point work_of(const Timeline& timeline) {
  Point work;
  for (const auto& [full_name, value] : timeline.point) {
    std::string name = lowercase(full_name.substr(full_name.rfind('.') + 1));
    std::ranges::replace(name, '-', '_');
    // A script that reports once has all its epochs in that report.
    if (is_epoch_count(name) && timeline.epochs.size() > 1) continue;
    if (name.find("dropout") != std::string::npos && value.is_number()) {
      work.push_back({full_name, value.real() != 0});  // at 0 the layer may be skipped
    } else if (!leaves_work_alone(name)) {
      work.push_back({full_name, value});
    }
  }
  return work;
}

void Peers::add(const Timeline& timeline, const EpochSummary& steady, const std::optional<Finding>& finding) {
  if (finding && is_external(finding->explanation.cause)) return;
  // A trial that has diverged may skip its steps, or crawl through them.
  if (std::ranges::any_of(timeline.epochs.back().metrics,
                          [](const Metric& each) { return std::isnan(each.value); }))
    return;
  best_cpu_clock_ = std::fmax(best_cpu_clock_, steady.level(kClock));
  best_gpu_clock_ = std::fmax(best_gpu_clock_, steady.level(kGpuClock));
  const std::string key = key_of(timeline);
  if (by_work_.size() == kMostKindsOfWork && !by_work_.contains(key)) return;
  std::vector<EpochSummary>& peers = by_work_[key];
  has_like_trials_ |= !peers.empty();
  // Slow trials may outvote one or two that were fast by chance.
  if (peers.size() < (finding ? kFirmNorm : kPeersKept))
    peers.insert(std::ranges::upper_bound(peers, steady.seconds, {}, &EpochSummary::seconds), steady);
}

// The same epochs on a machine with nothing in their way.
EpochSummary Peers::unhindered(const EpochSummary& steady) const {
  const double swapping = steady.rate(kMajorFaults) >= 10 ? steady.rate(kMemoryPressure) : 0;
  double speed = 1;
  for (const double share :
       {steady.share_waiting_for_cpu(1), steady.share_stolen(), steady.share_throttled(), swapping})
    speed = std::fmin(speed, 1 - share);
  if (steady.level(kThermalEvents) > 0 || steady.level(kOnMains) < 0.5 || steady.level(kPowerSaving) > 0.5)
    speed = std::fmin(speed, steady.level(kClock) / best_cpu_clock_);
  if (steady.level(kGpuThrottled) >= 0.3) speed = std::fmin(speed, steady.level(kGpuClock) / best_gpu_clock_);

  EpochSummary ideal = steady;
  ideal.seconds *= std::max(speed, 0.01);
  ideal.phases.clear();
  Resources& figures = ideal.resources;
  for (const Sensor sensor : {kRunQueue, kOtherCpu, kSteal, kThrottled, kMemoryPressure, kSwapIn,
                              kMajorFaults, kThermalEvents, kPowerSaving, kGpuThrottled}) {
    figures[sensor] = 0;
  }
  figures[kOnMains] = 1;
  figures[kClock] = best_cpu_clock_;
  figures[kGpuClock] = best_gpu_clock_;
  return ideal;
}

std::optional<Finding> Peers::judge(const Timeline& timeline, const EpochSummary& steady) const {
  const auto like = by_work_.find(key_of(timeline));
  const bool has_peers = like != by_work_.end();
  const EpochSummary normal = has_peers ? like->second[like->second.size() / 2] : unhindered(steady);
  Finding finding{.trial = timeline.trial,
                  .kind = FindingKind::kFromStart,
                  .epoch = timeline.epochs.front().number,
                  .last_epoch = timeline.epochs.back().number,
                  .normal = normal.seconds,
                  .slow = steady.seconds,
                  .compared_with = has_peers ? Baseline::kLikeTrials : Baseline::kEstimate};
  if (is_worth_reporting(normal.seconds, steady.seconds, steady.epochs)) {
    finding.explanation = explain({.normal = normal, .slow = steady, .is_estimate = !has_peers});
    // Without a sign from the machine, one or two trials are a weak norm.
    const bool is_norm_firm = has_peers && (like->second.size() >= kFirmNorm || finding.ratio() >= 2);
    if (!finding.explanation.is_ordinary && (is_external(finding.explanation.cause) || is_norm_firm))
      return finding;
  }
  // The first reading may be from before the script has reached its GPU.
  if (steady.level(kGpusAsked) > 0 && steady.level(kGpuOwnProcesses) == 0 && timeline.usage.size() > 1) {
    finding.normal = finding.slow;
    finding.explanation = {Cause::kGpuUnused,
                           "The file asks for 'gpus', but the driver listed none of its processes."};
    return finding;
  }
  return std::nullopt;
}

}  // namespace sweep
