#include "orchestrator/analysis/confirmation.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/analysis/peers.h"
#include "orchestrator/analysis/shapes.h"
#include "orchestrator/analysis/trial_findings.h"

namespace sweep {
namespace {

using Culprit = Confirmation::Culprit;

constexpr std::int64_t kEnoughEpochs = 10;

EpochSummary epochs_between(const Timeline& timeline, std::int64_t first, std::int64_t last) {
  std::vector<const Epoch*> epochs;
  for (const Epoch& epoch : timeline.epochs) {
    if (epoch.number >= first && epoch.number <= last && epoch.seconds > 0) epochs.push_back(&epoch);
  }
  if (epochs.size() > 1 && epochs.front() == &timeline.epochs.front()) epochs.erase(epochs.begin());
  return summarize_epochs(timeline, epochs);
}

Confirmation compare_speeds(const Timeline& original, const Timeline& rerun) {
  const std::int64_t last = epochs_to_confirm(original, std::nullopt);
  const EpochSummary then = epochs_between(original, 1, last);
  const EpochSummary now = epochs_between(rerun, 1, last);
  const std::string times = fmt::format("An epoch took {} then, and {} now", format_duration(then.seconds),
                                        format_duration(now.seconds));
  const double ratio = now.seconds / then.seconds;
  if (is_worth_reporting(then.seconds, now.seconds, now.epochs)) {
    return {Culprit::kMachine, ratio,
            fmt::format("{}: the machine, or what the script reads, has changed since. {}", times,
                        explain({then, now}).evidence)};
  }
  if (is_worth_reporting(now.seconds, then.seconds, now.epochs)) {
    return {Culprit::kMachine, ratio,
            fmt::format("{}: the machine, or the trials beside it, held it back. {}", times,
                        explain({now, then}).evidence)};
  }
  return {Culprit::kNoSlowdown, ratio, times + ": there is no slowdown to confirm."};
}

// The first of the epochs on which the finding's ratio rests.
std::int64_t first_telling_epoch(const Finding& finding) {
  return finding.kind == FindingKind::kRamp ? (finding.epoch + 3 * finding.last_epoch) / 4 : finding.epoch;
}

}  // namespace

std::string_view name_of(Culprit culprit) {
  constexpr std::array kNames = {"script", "machine", "undecided", "no_slowdown"};
  return kNames.at(static_cast<std::size_t>(culprit));
}

std::int64_t epochs_to_confirm(const Timeline& original, const std::optional<Finding>& finding) {
  const std::int64_t all = original.epochs.back().number;
  if (finding && finding->kind == FindingKind::kRamp) return finding->last_epoch;
  return std::min(all, (finding ? finding->epoch : original.epochs.front().number) + kEnoughEpochs);
}

Confirmation confirm(const Timeline& original, const std::optional<Finding>& finding, const Timeline& rerun) {
  const std::int64_t reached = rerun.epochs.empty() ? 0 : rerun.epochs.back().number;
  if (reached < (finding ? first_telling_epoch(*finding) : 1))
    return {Culprit::kUndecided, NAN,
            fmt::format("The rerun ended after epoch {}, too early to tell.", reached)};
  if (!finding) return compare_speeds(original, rerun);

  const bool is_within_trial = finding->compared_with == Baseline::kOwnEpochs;
  const std::int64_t first = first_telling_epoch(*finding);
  const std::int64_t last = is_within_trial ? finding->last_epoch : reached;
  const auto normal_part = [&](const Timeline& timeline) {
    return finding->epoch == original.epochs.front().number || finding->kind == FindingKind::kFromStart
               ? epochs_between(timeline, last + 1, reached)
               : epochs_between(timeline, 1, finding->epoch - 1);
  };
  const EpochSummary again = epochs_between(rerun, first, last);
  const EpochSummary normal_again = normal_part(rerun);
  // The same epochs of both runs are compared, each with its own normal ones where it has any.
  const Seconds slow_then = epochs_between(original, first, std::min(last, reached)).seconds;
  const bool has_own_norm = is_within_trial && normal_again.epochs > 0;
  const double ratio_then = has_own_norm ? slow_then / normal_part(original).seconds : finding->ratio();
  const double ratio =
      has_own_norm ? again.seconds / normal_again.seconds : ratio_then * again.seconds / slow_then;

  if (finding->explanation.cause == Cause::kGpuUnused && again.level(Sensor::kGpuOwnProcesses) == 0)
    return {Culprit::kScript, ratio,
            "It ran without a GPU again: that is in the script, or in its libraries."};
  const std::string when = is_within_trial ? fmt::format("at epoch {}", finding->epoch) : "from the start";
  const std::string figures =
      fmt::format("{}, against {} the first time", format_ratio(ratio), format_ratio(ratio_then));
  // Alone, only its own threads can crowd it.
  const auto hindrance = Peers().judge(rerun, again);
  if (hindrance && hindrance->explanation.cause != Cause::kOversubscription) {
    return {
        Culprit::kUndecided, ratio,
        "The rerun was disturbed too, so try again on a quiet machine. " + hindrance->explanation.evidence};
  }
  if (ratio <= std::sqrt(ratio_then))
    return {Culprit::kMachine, ratio,
            fmt::format("The slowdown did not come back ({}): it was the machine.", figures)};
  return {
      Culprit::kScript, ratio,
      fmt::format("The slowdown came back {} ({}): it is in the script{}.", when, figures,
                  is_within_trial ? "" : ", in these parameters, or in something that has changed for good")};
}

}  // namespace sweep
