#include "orchestrator/views/status.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/analysis/finding.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/store/annotations.h"
#include "orchestrator/store/run_time.h"
#include "orchestrator/store/steps.h"
#include "orchestrator/store/trial_list.h"
#include "orchestrator/views/leaderboard.h"
#include "orchestrator/views/ranking_warnings.h"
#include "orchestrator/views/search_advice.h"
#include "orchestrator/views/terminal.h"

namespace sweep {
namespace {

bool is_being_run(const StoredSweep& sweep) {
  return sweep.activity == Activity::kRunning || sweep.activity == Activity::kElsewhere;
}

std::string_view state_of(const StoredSweep& sweep, const TrialCounts& trials) {
  if (is_being_run(sweep)) return "running";
  return !has_work_left(sweep, trials.counts) ? "finished" : "stopped";
}

Fields flat_row(const Fields& status, Format format) {
  Fields row;
  for (const char* name : {"name", "state", "total"}) row.push_back({name, field(status, name)});
  for (const Field& count : field(status, "counts").fields()) {
    if (format == Format::kCsv || count.name == "completed" || count.name == "failed") row.push_back(count);
  }
  row.push_back({"metric", field(status, "metric")});
  row.push_back({"best", field(field(status, "best").fields(), "objective")});
  row.push_back({"created_at", field(status, "created_at")});
  return row;
}

std::string describe_activity(const SweepReader& reader, const TrialCounts& trials) {
  const StoredSweep& sweep = reader.sweep();
  const std::string runner =
      fmt::format("pid {} on {}", sweep.run.runner.pid, printable(sweep.run.runner.host));
  if (is_suspended(reader)) return fmt::format("suspended, as {}; `fg` in its terminal goes on", runner);
  if (sweep.activity == Activity::kRunning)
    return fmt::format("running, as {} since {}", runner, sweep.run.started_at);
  if (sweep.activity == Activity::kElsewhere)
    return fmt::format("last known to be running, as {}; this host cannot check that", runner);
  if (!has_work_left(sweep, trials.counts)) return "finished";
  return sweep.activity == Activity::kDead ? fmt::format("stopped: its orchestrator ({}) died", runner)
                                           : "stopped";
}

// Empty unless the sweep has several objectives.
std::vector<Fields> load_front(const SweepReader& reader) {
  std::vector<Fields> points;
  if (reader.sweep().other_objectives.empty()) return points;
  const Ranking front = rank_front(reader, {.count = INT64_MAX});
  for (const RankingRow& row : front.has_pruned ? std::vector<RankingRow>() : front.rows) {
    Fields figures;
    for (std::size_t i = 0; i < row.figures.size(); ++i)
      figures.push_back({front.criteria[i].name, row.figures[i]});
    points.push_back({{"trial", row.trials.front()},
                      {"figures", figures},
                      {"params", field(reader.trial(row.trials.front()), "params")}});
  }
  return points;
}

// A long front is shown by its ends, and points evenly spaced between them.
std::vector<std::string> describe_front(const SweepReader& reader) {
  constexpr std::size_t kMaxShown = 5;
  const std::vector<Fields> front = load_front(reader);
  if (front.empty()) return {};
  std::vector<std::string> lines = {fmt::format("{}, for the {}{}",
                                                count_with_noun(std::ssize(front), "point"),
                                                describe_directions(reader.sweep().objectives()),
                                                front.size() > kMaxShown ? "; `sweep top` has all" : "")};
  const std::size_t shown = std::min(front.size(), kMaxShown);
  for (std::size_t i = 0; i < shown; ++i) {
    const Fields& point = front[shown == 1 ? 0 : i * (front.size() - 1) / (shown - 1)];
    std::vector<std::string> parts = {"trial " + field(point, "trial").argument()};
    for (const auto& [name, value] : field(point, "figures").fields())
      parts.push_back(printable(name) + " " + display_figure(name, value));
    lines.push_back(join(parts, ", ") + "  " +
                    display_fields(reader.varying(field(point, "params").fields())));
  }
  return lines;
}

void write_status_text(const SweepReader& reader, bool with_outdated, std::FILE* out) {
  const StoredSweep& sweep = reader.sweep();
  const TrialCounts trials = reader.count_trials(with_outdated);
  const auto line = [&](std::string_view label, const std::string& text) {
    fmt::print(out, "{}\n",
               Terminal(::fileno(out)).wrap(text, fmt::format("{:<9}", label), std::string(9, ' ')));
  };
  line("name", printable(sweep.name));
  line("state", describe_activity(reader, trials));
  if (sweep.detached_attempts > 0 && !is_being_run(sweep)) {
    line("cluster",
         fmt::format(
             "{} left there, as last seen below. `sweep resume` collects them; `sweep stop` cancels them",
             count_with_noun(sweep.detached_attempts, "job")));
  }
  if (sweep.method != name_of(Method::kGrid)) line("method", sweep.method);
  line("trials", fmt::format("{}{}: {}", format_count(trials.total), sweep.planned ? "" : " so far",
                             describe_counts(trials.counts)));
  if (trials.outdated > 0) {
    line("outdated",
         fmt::format("{} outside the present space, {}", count_with_noun(trials.outdated, "trial"),
                     with_outdated ? "counted above" : "kept; --all counts them"));
  }
  if (sweep.time_budget) {
    const Seconds used = std::min(seconds_run(reader.database(), sweep.id), *sweep.time_budget);
    line("budget", fmt::format("{} of {} used", format_duration(used), format_duration(*sweep.time_budget)));
  }
  if (const std::string text = describe_infeasible(reader); !text.empty()) line("note", text);
  const std::vector<std::string> front = describe_front(reader);
  for (const std::string& text : front) line(&text == &front.front() ? "front" : "", text);
  if (const auto best = sweep.other_objectives.empty() ? reader.best() : std::nullopt) {
    line("best", fmt::format("trial {}{}, {} {}  {}", best->trial,
                             sweep.repeats > 1 ? " and its repeats" : "", printable(sweep.objective->name),
                             format_number(best->objective), display_fields(reader.varying(best->point))));
  }
  if (const std::string hint = better_pruned_trial_hint(reader); !hint.empty()) line("note", hint);
  if (const Value verdict = load_replication_verdict(reader); !verdict.is_null())
    line("seeds", display_text(field(verdict.fields(), "summary")));
  for (const std::string& advice : edge_advice(reader)) line("note", advice);
  for (const std::string& warning : ranking_warnings(reader)) line("warning", warning);
  for (const std::string& failure : describe_failures(reader, with_outdated)) line("failed", failure);
  for (const Fields& trial : reader.running_trials()) {
    std::int64_t step = -1;
    for (const auto& [name, last] : last_step_of_each_metric(reader, field(trial, "trial").integer().value()))
      step = std::max(step, last);
    const bool is_by_step = step >= 0 && field(trial, "epochs").integer() <= 1;
    line("running",
         fmt::format("trial {}, {}  {}", field(trial, "trial").argument(),
                     is_by_step ? fmt::format("step {}", step) : "epoch " + field(trial, "epochs").argument(),
                     display_fields(reader.varying(field(trial, "params").fields()))));
  }
}

}  // namespace

Fields status_fields(const SweepReader& reader, bool with_outdated) {
  const StoredSweep& sweep = reader.sweep();
  const TrialCounts trials = reader.count_trials(with_outdated);
  Fields counts;
  for (const auto& [state, count] : trials.counts) counts.push_back({std::string(name_of(state)), count});
  Value best;
  if (const auto leader = reader.best())
    best = Fields{{"trial", leader->trial}, {"objective", leader->objective}, {"params", leader->point}};
  const std::vector<Fields> running = reader.running_trials();
  const std::vector<Fields> front = load_front(reader);
  std::vector<Value> objectives;
  for (const auto& [name, goal] : sweep.objectives())
    objectives.emplace_back(Fields{{"name", name}, {"goal", name_of(goal)}});
  return {
      {"name", sweep.name},
      {"state", state_of(sweep, trials)},
      {"total", trials.total},
      {"open_ended", !sweep.planned},
      {"counts", counts},
      {"outdated", trials.outdated},
      {"method", sweep.method},
      {"metric", sweep.objective ? Value(sweep.objective->name) : Value()},
      {"goal", sweep.objective ? Value(name_of(sweep.objective->goal)) : Value()},
      {"best", best},
      {"running", std::vector<Value>(running.begin(), running.end())},
      {"host", sweep.run.runner.host},
      {"pid", is_being_run(sweep) ? Value(sweep.run.runner.pid) : Value()},
      {"created_at", sweep.created_at},
      {"with_slurm", sweep.detached_attempts},
      {"warnings", ranking_warnings(reader)},
      {"objectives", objectives},
      {"front", std::vector<Value>(front.begin(), front.end())},
      {"constraints", sweep.constraints},
      {"infeasible", reader.count_infeasible()},
      {"time_budget", sweep.time_budget},
      {"seconds_run", sweep.time_budget ? Value(seconds_run(reader.database(), sweep.id)) : Value()},
      {"advice", edge_advice(reader)},
      {"failures", fields_of(group_failures(reader, with_outdated))},
      {"replication", load_replication_verdict(reader)},
      {"suspended", is_suspended(reader)},
  };
}

void write_status(const SweepReader& reader, bool with_outdated, Format format, std::FILE* out) {
  if (format == Format::kTable) return write_status_text(reader, with_outdated, out);
  if (is_only_rows(format)) return write_sweep_list({reader}, with_outdated, format, out);
  fmt::print(out, "{}\n", Value(status_fields(reader, with_outdated)).json());
}

void write_sweep_list(const std::vector<SweepReader>& readers, bool with_outdated, Format format,
                      std::FILE* out) {
  std::vector<Fields> rows;
  for (const SweepReader& reader : readers) {
    const Fields status = status_fields(reader, with_outdated);
    rows.push_back(format == Format::kJson ? status : flat_row(status, format));
  }
  write_rows(rows, format, out, {.expendable = {"created_at", "total"}});
}

Value fields_of(const std::vector<FailureGroup>& groups) {
  std::vector<Value> described;
  for (const auto& [error, trials] : groups)
    described.emplace_back(
        Fields{{"error", error}, {"trials", std::vector<Value>(trials.begin(), trials.end())}});
  return described;
}

std::vector<std::string> describe_failures(const SweepReader& reader, bool with_outdated) {
  constexpr std::size_t kMaxGroups = 5;
  const std::vector<FailureGroup> groups = group_failures(reader, with_outdated);
  std::vector<std::string> lines;
  for (const auto& [error, trials] : std::span(groups).first(std::min(groups.size(), kMaxGroups)))
    lines.push_back(fmt::format("trial{} {}: {}", trials.size() > 1 ? "s" : "", format_numbers(trials),
                                printable(error)));
  if (groups.size() > kMaxGroups)
    lines.push_back(
        fmt::format("and {} more; `sweep status --format json` has all",
                    count_with_noun(static_cast<std::int64_t>(groups.size() - kMaxGroups), "kind")));
  return lines;
}

std::string describe_counts(const Counts& counts) {
  std::vector<std::string> parts;
  for (const State state : {State::kCompleted, State::kPruned, State::kFailed, State::kRunning,
                            State::kInterrupted, State::kQueued, State::kPending}) {
    if (counts.at(state) > 0)
      parts.push_back(fmt::format("{} {}", format_count(counts.at(state)), name_of(state)));
  }
  return join(parts, ", ");
}

bool has_work_left(const StoredSweep& sweep, const Counts& counts) {
  return !sweep.planned || std::ranges::any_of(counts, [](const auto& each) {
    return !is_final(each.first) && each.second > 0;
  });
}

}  // namespace sweep
