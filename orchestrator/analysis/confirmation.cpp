#include "orchestrator/analysis/confirmation.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/analysis/slow_intervals.h"
#include "orchestrator/analysis/trial_findings.h"
#include "orchestrator/analysis/workload_baselines.h"

namespace sweep {
namespace {

using Conclusion = Confirmation::Conclusion;

constexpr std::int64_t kEpochsToCompare = 10;

EpochSummary summarize_between(const Timeline& timeline, std::int64_t first, std::int64_t last) {
  std::vector<const Epoch*> epochs;
  for (const Epoch& epoch : timeline.epochs) {
    if (epoch.number >= first && epoch.number <= last && epoch.seconds > 0) epochs.push_back(&epoch);
  }
  if (epochs.size() > 1 && epochs.front() == &timeline.epochs.front()) epochs.erase(epochs.begin());
  return summarize_epochs(timeline, epochs);
}

Confirmation compare_speeds(const Timeline& original, const Timeline& rerun) {
  const std::int64_t last = epochs_to_confirm(original, std::nullopt);
  const EpochSummary then = summarize_between(original, 1, last);
  const EpochSummary now = summarize_between(rerun, 1, last);
  const std::string times = fmt::format("An epoch took {} then, and {} now", format_duration(then.seconds),
                                        format_duration(now.seconds));
  const double ratio = now.seconds / then.seconds;
  if (is_worth_reporting(then.seconds, now.seconds, now.epochs)) {
    return {Conclusion::kMachine, ratio,
            fmt::format("{}: the machine, or what the script reads, has changed since. {}", times,
                        explain_slowdown({then, now}).evidence)};
  }
  if (is_worth_reporting(now.seconds, then.seconds, now.epochs)) {
    return {Conclusion::kMachine, ratio,
            fmt::format("{}: the machine, or the other trials, slowed the first run. {}", times,
                        explain_slowdown({now, then}).evidence)};
  }
  return {Conclusion::kNoSlowdown, ratio, times + ": there is no slowdown to confirm."};
}

// The first epoch to compare. A ramp's ratio comes from its top, so only its last quarter is used.
std::int64_t first_compared_epoch(const Finding& finding) {
  return finding.kind == FindingKind::kRamp ? (finding.epoch + 3 * finding.last_epoch) / 4 : finding.epoch;
}

}  // namespace

std::string_view name_of(Conclusion conclusion) {
  constexpr std::array kNames = {"script", "machine", "undecided", "no_slowdown"};
  return kNames.at(static_cast<std::size_t>(conclusion));
}

std::int64_t epochs_to_confirm(const Timeline& original, const std::optional<Finding>& finding) {
  const std::int64_t all = original.epochs.back().number;
  if (finding && finding->kind == FindingKind::kRamp) return finding->last_epoch;
  const std::int64_t each = original.is_by_step ? original.epochs.front().count : 1;
  return std::min(all, (finding ? finding->epoch : original.epochs.front().number) + kEpochsToCompare * each);
}

Confirmation confirm(const Timeline& original, const std::optional<Finding>& finding, const Timeline& rerun) {
  const std::int64_t reached = rerun.epochs.empty() ? 0 : rerun.epochs.back().number;
  if (reached < (finding ? first_compared_epoch(*finding) : 1))
    return {Conclusion::kUndecided, NAN,
            fmt::format("The rerun ended after epoch {}, too early to tell.", reached)};
  if (!finding) return compare_speeds(original, rerun);

  const bool is_within_trial = finding->compared_with == Baseline::kOwnEpochs;
  const std::int64_t first = first_compared_epoch(*finding);
  const std::int64_t last = is_within_trial ? finding->last_epoch : reached;
  const auto normal_part = [&](const Timeline& timeline) {
    return finding->epoch == original.epochs.front().number || finding->kind == FindingKind::kFromStart
               ? summarize_between(timeline, last + 1, reached)
               : summarize_between(timeline, 1, finding->epoch - 1);
  };
  const EpochSummary rerun_slow = summarize_between(rerun, first, last);
  const EpochSummary rerun_normal = normal_part(rerun);
  // Compare the same epochs of both runs. Where possible, each run's ratio uses its own normal epochs.
  const Seconds original_slow = summarize_between(original, first, std::min(last, reached)).seconds;
  const bool has_own_baseline = is_within_trial && rerun_normal.epochs > 0;
  const double original_ratio =
      has_own_baseline ? original_slow / normal_part(original).seconds : finding->ratio();
  const double ratio = has_own_baseline ? rerun_slow.seconds / rerun_normal.seconds
                                        : original_ratio * rerun_slow.seconds / original_slow;

  if (finding->explanation.cause == Cause::kGpuUnused && rerun_slow.gauge(Sensor::kGpuOwnProcesses) == 0)
    return {Conclusion::kScript, ratio,
            "It ran without a GPU again: that is in the script, or in its libraries."};
  const std::string when = is_within_trial ? fmt::format("at epoch {}", finding->epoch) : "from the start";
  const std::string ratios =
      fmt::format("{}, against {} the first time", format_ratio(ratio), format_ratio(original_ratio));
  // The rerun has no other trials beside it, so oversubscription there is caused by the script's own threads.
  const auto interference = WorkloadBaselines().check(rerun, rerun_slow);
  if (interference && interference->explanation.cause != Cause::kOversubscription) {
    return {Conclusion::kUndecided, ratio,
            "The rerun was disturbed too, so try again on a quiet machine. " +
                interference->explanation.evidence};
  }
  if (ratio <= std::sqrt(original_ratio))
    return {Conclusion::kMachine, ratio,
            fmt::format("The slowdown did not come back ({}): it was the machine.", ratios)};
  return {Conclusion::kScript, ratio,
          fmt::format(
              "The slowdown came back {} ({}): it is in the script{}.", when, ratios,
              is_within_trial ? "" : ", in these parameters, or in something that has changed permanently")};
}

}  // namespace sweep
