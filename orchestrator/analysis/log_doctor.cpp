#include "orchestrator/analysis/log_doctor.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/analysis/notes.h"
#include "orchestrator/analysis/shapes.h"

namespace sweep {
namespace {

std::string_view likely_causes(FindingKind kind) {
  switch (kind) {
    case FindingKind::kRamp:
      return "A steady rise is usually something piling up in the process, such as a growing graph or a "
             "leak; "
             "less often it is heat.";
    case FindingKind::kStep:
      return "A sudden step is usually another program, swap, heat, a battery, or a change in what the "
             "script does.";
    default:
      return "If the baseline is a fresh start of the same script, earlier models have probably piled up in "
             "the "
             "process. Otherwise compare the machine's load, the device and the libraries.";
  }
}

void compare_with_baseline(const Timeline& log, const TrialFindings& ours, const TrialFindings& theirs,
                           Diagnosis& diagnosis) {
  const std::int64_t first = log.epochs.front().number;
  const auto add = [&](FindingKind kind, std::int64_t last, Seconds normal, Seconds slow, Explanation why) {
    diagnosis.findings.push_back(
        {std::nullopt, kind, first, last, normal, slow, std::move(why), Baseline::kBaseline});
  };
  if (std::isnan(ours.first_epoch) && theirs.first_epoch > 0) {
    // A lone epoch includes the warm-up.
    if (is_worth_reporting(theirs.first_epoch, ours.steady.seconds, 1))
      add(FindingKind::kFirstEpoch, first, theirs.first_epoch, ours.steady.seconds,
          explain({theirs.steady, ours.steady}));
    return;
  }
  const double steady_ratio = ours.steady.seconds / theirs.steady.seconds;
  if (is_worth_reporting(theirs.steady.seconds, ours.steady.seconds, ours.steady.epochs)) {
    add(FindingKind::kFromStart, log.epochs.back().number, theirs.steady.seconds, ours.steady.seconds,
        explain({theirs.steady, ours.steady}));
  } else {
    diagnosis.notes.push_back(fmt::format(
        "Its steady epochs take {:.2f} times as long as the baseline's ({} against {}).", steady_ratio,
        format_duration(ours.steady.seconds), format_duration(theirs.steady.seconds)));
  }
  if (std::isnan(theirs.first_epoch)) return;
  // The baseline knows better than the later epochs what the first should take.
  std::erase_if(diagnosis.findings,
                [](const Finding& each) { return each.kind == FindingKind::kFirstEpoch; });
  if (is_worth_reporting(theirs.first_epoch * std::max(steady_ratio, 1.0), ours.first_epoch, 1)) {
    add(FindingKind::kFirstEpoch, first, theirs.first_epoch, ours.first_epoch,
        {Cause::kWarmUp, "It slowed by more than the later epochs did."});
  }
}

}  // namespace

Diagnosis diagnose_log(const Timeline& log, const std::optional<Timeline>& baseline) {
  TrialFindings examined = examine_trial(log);
  Diagnosis diagnosis{.findings = examined.findings,
                      .missing_sensors = missing_sensors({}),
                      .trials = 1,
                      .epochs = std::ssize(log.epochs)};
  if (baseline) compare_with_baseline(log, examined, examine_trial(*baseline), diagnosis);
  for (Finding& finding : diagnosis.findings) {
    if (finding.explanation.cause != Cause::kUnexplained) continue;
    finding.explanation.advice = fmt::format("{} Run it under `sweep run`, which measures each of these.",
                                             likely_causes(finding.kind));
  }
  examined.findings = diagnosis.findings;
  Notes notes;
  notes.add(log, examined);
  std::ranges::move(notes.texts(), std::back_inserter(diagnosis.notes));
  return diagnosis;
}

}  // namespace sweep
