#include "orchestrator/cli/run_summary.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "orchestrator/analysis/finding.h"
#include "orchestrator/base/text.h"
#include "orchestrator/model/sweep_name.h"
#include "orchestrator/views/leaderboard.h"
#include "orchestrator/views/ranking_warnings.h"
#include "orchestrator/views/search_advice.h"
#include "orchestrator/views/status.h"
#include "orchestrator/views/terminal.h"

namespace sweep {
namespace {

constexpr int kBestTrialsShown = 5;
constexpr int kFrontShown = 20;

std::string whole_units(Seconds seconds) {
  for (const auto& [size, unit] : {std::pair(3600.0, "h"), {60.0, "m"}}) {
    if (std::fmod(seconds, size) == 0) return fmt::format("{}{}", seconds / size, unit);
  }
  return fmt::format("{}s", seconds);
}

void suggest_next_steps(const SweepReader& reader, const Counts& counts, const RunOutcome& outcome,
                        const CommonOptions& common) {
  std::vector<std::pair<std::string, std::string>> steps;
  if (has_work_left(reader.sweep(), counts) && outcome.is_out_of_time)
    steps.emplace_back("resume --set time_budget=" + whole_units(2 * *reader.sweep().time_budget),
                       "go on for as long again");
  else if (has_work_left(reader.sweep(), counts))
    steps.emplace_back("resume", reader.sweep().detached_attempts > 0 ? "collect the jobs, and go on"
                                 : reader.sweep().planned             ? "run the rest"
                                                                      : "go on");
  if (reader.sweep().detached_attempts > 0)
    steps.emplace_back("stop", "or cancel them; until then they go on");
  if (const auto failed = reader.first_failed()) {
    steps.emplace_back(fmt::format("logs {}", *failed), "the output of a failed trial");
    steps.emplace_back("resume --retry-failed", "run the failed trials again");
  }
  if (const auto best = reader.best()) {
    steps.emplace_back(fmt::format("show {}", best->trial), "the best trial, epoch by epoch");
    if (reader.sweep().other_objectives.empty()) {
      steps.emplace_back("top -n 20", "more of the ranking");
      steps.emplace_back("replicate", "is the winner real? Run the leaders on new seeds");
    } else {
      steps.emplace_back("top", "the whole front");
    }
  }
  if (counts.at(State::kCompleted) > 0) {
    steps.emplace_back("report", "plots of it all, in one HTML file");
    steps.emplace_back("export", "every trial, as CSV");
  }

  std::size_t width = 0;
  for (auto& [command, purpose] : steps) width = std::max(width, (command = common.suggest(command)).size());
  std::string text = "\nNext:";
  for (const auto& [command, purpose] : steps)
    text += fmt::format("\n  {:<{}}  # {}", command, width, purpose);
  say(text);
}

int show_results(const SweepReader& reader, const RunOutcome& outcome, Seconds duration,
                 const CommonOptions& common, bool prints_ranking) {
  const Counts counts = reader.count_trials(false).counts;
  const bool is_cut_short = has_work_left(reader.sweep(), counts);
  if (outcome.failures_in_a_row && is_cut_short) {
    say(fmt::format("\nStopped after {} in a row; 'max_failures: 0' would go on.",
                    count_with_noun(*outcome.failures_in_a_row, "failure")));
  }
  if (outcome.missing_figure && is_cut_short) say("\n" + *outcome.missing_figure);
  if (outcome.is_out_of_time && is_cut_short)
    say(fmt::format("\nThe 'time_budget' of {} is used up; raise it to go on.",
                    format_duration(*reader.sweep().time_budget)));
  say(fmt::format("\n{} {} after {}: {}.", sweep_as_subject(reader.sweep().name),
                  reader.sweep().detached_attempts > 0 ? "detached"
                  : is_cut_short                       ? "stopped"
                                                       : "finished",
                  format_duration(duration), describe_counts(counts)));
  for (const std::string& failure : describe_failures(reader, false))
    say(Terminal(STDERR_FILENO).wrap(failure, "Failed: ", "  "));

  if (outcome.removed.trials > 0)
    say(fmt::format("By 'keep', removed the files of {}, and freed {}.",
                    count_with_noun(outcome.removed.trials, "trial"), format_size(outcome.removed.bytes)));
  if (outcome.removed.problem) warn(*outcome.removed.problem);

  const Ranking ranking =
      reader.sweep().objective && prints_ranking
          ? rank_leaders(reader,
                         {.count = reader.sweep().other_objectives.empty() ? kBestTrialsShown : kFrontShown})
          : Ranking();
  if (const std::string text = describe_infeasible(reader); !text.empty())
    say(text + (reader.best() ? "." : ", and none leads."));
  if (!ranking.rows.empty())
    say(ranking.is_front
            ? fmt::format("\nThe Pareto front, for the {}:", describe_directions(ranking.criteria))
            : "");
  if (const auto names = reader.metric_names(); !reader.sweep().objective && !names.empty()) {
    say(fmt::format("The file names no 'metric' to rank by. Its trials reported: {}.",
                    cut_to_width(join(names, ", "), 200)));
  }
  if (!ranking.rows.empty() || common.format_or() != Format::kTable)
    write_leaderboard(reader, ranking, common.format_or(), stdout);
  if (ranking.has_pruned && !reader.sweep().constraints.empty()) warn(kUncheckedPruned);
  if (const std::string hint = ranking.has_pruned ? "" : better_pruned_trial_hint(reader); !hint.empty())
    say(hint);
  for (const std::string& advice : edge_advice(reader)) say(advice);
  for (const std::string& warning : ranking_warnings(reader)) warn(warning);
  if (!outcome.trials_set_aside.empty()) {
    std::vector<std::int64_t> trials = outcome.trials_set_aside;
    std::ranges::sort(trials);
    say(
        fmt::format("\nSet aside, after {} interruptions in a row with no new epoch: trial {}. `sweep show` "
                    "says why. If they run "
                    "into a time limit, raise it, or have them save checkpoints.",
                    RunOutcome::kMaxInterruptions, format_numbers(trials)));
  }
  suggest_next_steps(reader, counts, outcome, common);
  if (!outcome.trials_set_aside.empty()) return kEnvironmentError;
  if (outcome.is_out_of_time && is_cut_short && counts.at(State::kCompleted) > 0) return kDone;
  return counts.at(State::kFailed) > 0 || outcome.missing_figure ? kTrialFailed : kDone;
}

}  // namespace

int summarize_run(Database& database, const std::string& name, const RunOutcome& outcome, Seconds duration,
                  const CommonOptions& common, bool prints_ranking) {
  if (outcome.has_moved) throw EnvironmentError(*outcome.fault);
  if (outcome.fault) {
    throw EnvironmentError(
        fmt::format("{}\nThe sweep has stopped. After you fix that, `{}` runs the rest; after a change to "
                    "the sweep file, `sweep run` does.",
                    *outcome.fault, common.suggest("resume")));
  }
  int status = kDone;
  try {
    status = show_results(SweepReader(database, choose_sweep(database, name)), outcome, duration, common,
                          prints_ranking);
  } catch (const std::system_error&) {
    // The terminal is gone, which is probably why we were interrupted.
    if (!outcome.signal) throw;
  }
  return outcome.signal ? kSignalBase + *outcome.signal : status;
}

}  // namespace sweep
