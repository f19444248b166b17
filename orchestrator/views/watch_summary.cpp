#include "orchestrator/views/watch_summary.h"

#include <fmt/format.h>

#include "orchestrator/analysis/sweep_doctor.h"
#include "orchestrator/base/text.h"
#include "orchestrator/store/timelines.h"
#include "orchestrator/views/diagnosis.h"

namespace sweep {
namespace {

// The latest earlier run that was timed in the same unit.
std::string compare_with_earlier(const SweepReader& reader, const Timeline& timeline) {
  constexpr std::int64_t kMaxRunsBack = 5;
  for (std::int64_t trial = *timeline.trial - 1; trial >= 0 && trial >= *timeline.trial - kMaxRunsBack;
       --trial) {
    const Timeline earlier = load_timed_timeline(reader, trial);
    if (const Seconds time = earlier.median_seconds(); time > 0 && earlier.is_by_step == timeline.is_by_step)
      return fmt::format(", against {} in trial {}", format_duration(time), trial);
  }
  return "";
}

}  // namespace

std::string watch_summary(const SweepReader& reader, std::int64_t trial, const Terminal& terminal,
                          const std::function<std::string(const std::string&)>& suggest) {
  const Timeline timeline = load_timed_timeline(reader, trial);
  SweepDoctor doctor;
  doctor.examine(timeline);
  Diagnosis diagnosis = std::move(doctor).conclude();
  diagnosis.findings.clear();
  add_profiles(reader, diagnosis);
  diagnosis.findings = findings_by_trial(reader, {trial})[trial];  // with those from the earlier runs

  const std::string stored = fmt::format("sweep: stored as trial {} of {}.", trial, reader.sweep().name);
  const std::string hint =
      field(reader.trial(trial), "state").argument() == name_of(State::kCompleted)
          ? " Have the script print a line for each epoch or every few steps, such as: step 30 loss 0.41"
          : "";
  if (diagnosis.trials == 0)
    return terminal.wrap(stored + " No epoch or step could be timed, so there is nothing to examine." + hint,
                         "", "  ");
  const std::string earlier = compare_with_earlier(reader, timeline);
  const std::string verdict = !diagnosis.findings.empty()  ? ""
                              : timeline.epochs.size() < 3 ? " That is too few to show a slowdown." + hint
                              : earlier.empty()            ? " No slowdown."
                                                           : " No slowdown within this run.";
  std::vector<std::string> lines = {
      terminal.wrap(fmt::format("{} {}, with a median of {} {}{}.{}", stored, describe_extent(diagnosis),
                                format_duration(timeline.median_seconds()),
                                timeline.is_by_step ? "a step" : "an epoch", earlier, verdict),
                    "", "  ")};
  for (const Finding& finding : diagnosis.findings) lines.push_back(describe(finding, terminal));
  for (const std::string& note : diagnosis.notes) lines.push_back(terminal.wrap("Note: " + note, "", "  "));
  const bool is_located =
      std::ranges::any_of(diagnosis.findings, [](const Finding& each) { return !each.where.empty(); });
  lines.push_back(terminal.paint(
      TextStyle::kFaint,
      is_located
          ? fmt::format("Next: {}  # the slow epochs, by function", suggest(fmt::format("profile {}", trial)))
          : fmt::format("Next: {}  # its figures and curves", suggest(fmt::format("show {}", trial)))));
  return join(lines, "\n");
}

}  // namespace sweep
