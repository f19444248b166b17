#include "orchestrator/analysis/log_doctor.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "orchestrator/analysis/note_collector.h"
#include "orchestrator/analysis/slow_intervals.h"

namespace sweep {
namespace {

std::string_view likely_causes(FindingKind kind) {
  switch (kind) {
    case FindingKind::kRamp:
      return "A steady rise is usually something accumulating in the process, such as a growing graph or "
             "a leak; less often it is heat.";
    case FindingKind::kStep:
      return "A sudden step is usually another program, swap, heat, a battery, or a change in what the "
             "script does.";
    default:
      return "If the baseline is a fresh start of the same script, earlier models have probably accumulated "
             "in the process. Otherwise compare the machine's load, the device and the libraries.";
  }
}

void compare_with_baseline(const Timeline& log, const TrialFindings& current, const TrialFindings& healthy,
                           Diagnosis& diagnosis) {
  const std::int64_t first = log.epochs.front().number;
  const auto add = [&](FindingKind kind, std::int64_t last, Seconds normal, Seconds slow, Explanation why) {
    diagnosis.findings.push_back(
        {std::nullopt, kind, first, last, normal, slow, std::move(why), Baseline::kBaselineLog});
  };
  if (std::isnan(current.first_epoch) && healthy.first_epoch > 0) {
    // The log has a single epoch, which includes the warm-up, so compare it with the baseline's first.
    if (is_worth_reporting(healthy.first_epoch, current.steady.seconds, 1))
      add(FindingKind::kFirstEpoch, first, healthy.first_epoch, current.steady.seconds,
          explain_slowdown({healthy.steady, current.steady}));
    return;
  }
  const double steady_ratio = current.steady.seconds / healthy.steady.seconds;
  if (is_worth_reporting(healthy.steady.seconds, current.steady.seconds, current.steady.epochs)) {
    add(FindingKind::kFromStart, log.epochs.back().number, healthy.steady.seconds, current.steady.seconds,
        explain_slowdown({healthy.steady, current.steady}));
  } else {
    diagnosis.notes.push_back(fmt::format(
        "Its steady epochs take {:.2f} times as long as the baseline's ({} against {}).", steady_ratio,
        format_duration(current.steady.seconds), format_duration(healthy.steady.seconds)));
  }
  if (std::isnan(healthy.first_epoch)) return;
  // Judge the first epoch by the baseline's first, which is a better guide than the log's own later epochs.
  std::erase_if(diagnosis.findings,
                [](const Finding& each) { return each.kind == FindingKind::kFirstEpoch; });
  if (is_worth_reporting(healthy.first_epoch * std::max(steady_ratio, 1.0), current.first_epoch, 1)) {
    add(FindingKind::kFirstEpoch, first, healthy.first_epoch, current.first_epoch,
        {Cause::kWarmUp, "It slowed by more than the later epochs did."});
  }
}

}  // namespace

Diagnosis diagnose_log(const Timeline& log, const std::optional<Timeline>& baseline) {
  TrialFindings examined = examine_trial(log);
  Diagnosis diagnosis{.findings = examined.findings,
                      .missing_sensors = missing_sensors({}),
                      .trials = 1,
                      .epochs = log.epoch_count()};
  if (baseline) compare_with_baseline(log, examined, examine_trial(*baseline), diagnosis);
  for (Finding& finding : diagnosis.findings) {
    if (finding.explanation.cause != Cause::kUnexplained) continue;
    finding.explanation.advice = fmt::format("{} Run it under `sweep run`, which measures each of these.",
                                             likely_causes(finding.kind));
  }
  if (log.is_by_step) {
    diagnosis.steps = std::exchange(diagnosis.epochs, 0);
    std::ranges::for_each(diagnosis.findings, &Finding::count_in_steps);
    for (std::string& note : diagnosis.notes) note = reworded_for_steps(note);
  }
  examined.findings = diagnosis.findings;
  NoteCollector notes;
  notes.add(log, examined);
  std::ranges::move(notes.texts(), std::back_inserter(diagnosis.notes));
  return diagnosis;
}

}  // namespace sweep
