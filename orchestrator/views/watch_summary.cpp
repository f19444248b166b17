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
  if (diagnosis.trials == 0) {
    return terminal.wrap(
        stored +
            " No epoch or step could be timed, so there is nothing to examine. Have the script print a "
            "line for each, such as: epoch 3 loss 0.41",
        "", "  ");
  }
  const bool is_too_short = timeline.epochs.size() < 3 && diagnosis.findings.empty();
  std::vector<std::string> lines = {terminal.wrap(
      fmt::format("{} {}, with a median of {} {}{}.{}", stored, describe_extent(diagnosis),
                  format_duration(timeline.median_seconds()), timeline.is_by_step ? "a step" : "an epoch",
                  compare_with_earlier(reader, timeline),
                  is_too_short                 ? " That is too few to show a slowdown."
                  : diagnosis.findings.empty() ? " No slowdown."
                                               : ""),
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
