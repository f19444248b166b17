#include "orchestrator/app/replication.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "orchestrator/app/snapshot.h"
#include "orchestrator/app/stored_trial.h"
#include "orchestrator/app/watched_sweep.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/store/history.h"
#include "orchestrator/store/ranking.h"
#include "orchestrator/store/result_settings.h"
#include "orchestrator/store/trial_list.h"

namespace sweep {
namespace {

constexpr const char* kSeedMacro = "${trial_seed}";

// A formula cannot take a macro.
bool is_fixed_seed(const Space& space, const Parameter& parameter) {
  const auto reads_it = [&](const ExclusionTest& test) {
    return std::ranges::count(test.formula->inputs(), parameter.name) > 0;
  };
  return names_a_seed(parameter.name) && parameter.example().kind() == Value::Kind::kInteger &&
         !parameter.formula && !space.is_formula_input(parameter.name) &&
         std::ranges::none_of(space.rules().tests(), reads_it);
}

// The point as `start_with` takes it, with a new seed in place of each fixed one.
Fields values_to_repeat(const Space& space, const Point& point) {
  Fields values;
  for (const Parameter& parameter : space.parameters()) {
    const Value* value = parameter.formula ? nullptr : find_path(point, parameter.name);
    if (value != nullptr)
      values.push_back({parameter.name, is_fixed_seed(space, parameter) ? Value(kSeedMacro) : *value});
  }
  return values;
}

// Results that differ do not show that the seed arrived, since a GPU's sums vary by themselves.
bool seems_to_fix_its_seed(const LoadedSweep& sweep) {
  static const RE2 kFixes(R"((?m)^[^#\n]*(?i:seed(_everything)?)\s*(\(\s*\d+\s*[,)]|=\s*\d+\s*$))",
                          RE2::Latin1);
  static const RE2 kTakes(R"(trial_seed|SWEEP_SEED|SWEEP_REPEAT|cleansweep\.seed|import .*\bseed\b)",
                          RE2::Latin1);
  const SweepSpec& spec = sweep.spec;
  const std::string script = try_read_file(sweep.program.script_contents.value_or("")).value_or("");
  return RE2::PartialMatch(script, kFixes) &&
         !RE2::PartialMatch(script + spec.source.text + join(spec.source.overrides, " "), kTakes);
}

void refuse_if_incomparable(Database& database, const LoadedSweep& sweep) {
  const SweepSpec& spec = sweep.spec;
  const auto earlier = find_sweep(database, spec.name);
  if (!earlier || !earlier->run.source.is_replication || !has_results(database, earlier->id)) return;
  std::vector<std::string> changed;
  for (const SettingChange& change : changed_settings(earlier->result_settings, result_settings_of(spec))) {
    if (change.needs_consent && change.setting != "metric")
      changed.push_back("the sweep's " + in_quotes(change.setting));
  }
  const SweepReader runs(database, *earlier);
  const std::vector<ListedTrial> trials = list_trials(runs, true);
  const auto has_result = [](const ListedTrial& trial) {
    return trial.state == State::kCompleted || trial.state == State::kPruned;
  };
  if (const auto finished = std::ranges::find_if(trials, has_result); finished != trials.end()) {
    for (const std::string& file : files_changed_since(sweep, runs.attempts(finished->number).back()))
      changed.push_back(printable(file));
  }
  if (changed.empty()) return;
  throw UsageError(fmt::format(
      "{} has changed since the leaders were last replicated. To drop those runs: sweep delete --sweep {}",
      changed.front(), shell_word(spec.name)));
}

}  // namespace

Replication plan_replication(const SweepReader& reader, std::int64_t leaders, std::int64_t seeds,
                             const std::vector<std::string>& overrides) {
  const StoredSweep& stored = reader.sweep();
  refuse_if_watched(stored);
  if (stored.run.source.is_replication)
    throw UsageError("this sweep holds the runs of `sweep replicate`; name the one that they came from");
  if (!stored.objective)
    throw UsageError("this sweep names no 'metric', so it has no leaders; add one, and run it again");
  const Ranking ranking = rank_leaders(
      reader,
      {.count = INT64_MAX, .where = "state = 'completed' OR reason = 'patience'", .with_pruned = true});
  if (ranking.rows.empty())
    throw UsageError(fmt::format("no {}trial has completed, so there is no leader to replicate",
                                 stored.constraints.empty() ? "" : "feasible "));
  const LoadedSweep original = load_sweep(stored.run.source, Purpose::kRun);
  const Space& space = original.spec.space;
  require_snapshot(original.spec);

  Replication replication;
  std::vector<Value> points;
  std::set<std::string> seen;
  for (const RankingRow& row : ranking.rows) {
    if (std::ssize(points) == leaders) break;
    const std::int64_t trial = row.trials.front();
    const Value values = values_to_repeat(space, field(reader.trial(trial), "params").fields());
    if (!seen.insert(values.identity()).second) continue;  // it differs from a better one only in its seed
    points.push_back(values);
    replication.leaders.push_back({trial, row.figures.front().real()});
    for (const std::string& file : files_changed_since(original, reader.attempts(trial).back())) {
      const std::string warning =
          printable(file) + " has changed since the leaders ran, so these runs test today's code";
      if (std::ranges::count(replication.warnings, warning) == 0) replication.warnings.push_back(warning);
    }
  }
  for (const Parameter& parameter : space.parameters()) {
    if (is_fixed_seed(space, parameter))
      replication.notes.push_back(fmt::format("Each run gets a new {}.", in_quotes(parameter.name)));
  }

  SweepSource source = stored.run.source;
  source.is_replication = true;
  const auto new_seed =
      static_cast<std::int64_t>(mix_bits(static_cast<std::uint64_t>(original.spec.seed) + 1) >> 1);
  source.overrides.insert(source.overrides.end(),
                          {"start_with=" + Value(points).json(), fmt::format("repeats={}", seeds),
                           fmt::format("seed={}", new_seed),
                           "run_cap=", "time_budget=", "learn_from=", "metric.target=", "max_failures=0"});
  // The patience rule is part of how a trial trains. The others would compare the leaders too soon.
  const auto& stopping = original.spec.early_stopping;
  if (stopping && stopping->rule != EarlyStopping::Rule::kPatience)
    source.overrides.emplace_back("early_terminate=");
  source.overrides.insert(source.overrides.end(), overrides.begin(), overrides.end());
  replication.sweep = load_sweep(source, Purpose::kRun);
  replication.sweep.spec.name = replication_name(stored.name);
  refuse_if_incomparable(reader.database(), replication.sweep);
  if (seems_to_fix_its_seed(replication.sweep)) {
    replication.warnings.emplace_back(
        "the script seems to set a seed of its own, so these runs may vary less than new seeds would. "
        "Take it from SWEEP_SEED, or add the parameter 'seed: ${trial_seed}'");
  }
  return replication;
}

std::vector<Replicates> load_replicates(const SweepReader& reader, const Replication& replication) {
  std::vector<Replicates> leaders = replication.leaders;
  const std::vector<RequestedPoint>& points = replication.sweep.spec.start_points;
  for (const ListedTrial& trial : list_trials(reader, false)) {
    const auto point =
        std::ranges::find(points, Value(trial.point).identity(),
                          [](const RequestedPoint& each) { return Value(each.point).identity(); });
    Replicates& runs = leaders.at(static_cast<std::size_t>(point - points.begin()));
    const double value = score_in_ranking(reader, trial);
    if (std::isfinite(value)) {
      runs.values.push_back(value);
      runs.infeasible += trial.is_infeasible ? 1 : 0;
    } else {
      ++runs.failed;
    }
  }
  return leaders;
}

}  // namespace sweep
