#include "orchestrator/views/web/page_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <set>

#include "orchestrator/analysis/sweep_doctor.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/store/timelines.h"
#include "orchestrator/views/diagnosis.h"
#include "orchestrator/views/leaderboard.h"
#include "orchestrator/views/ranking_warnings.h"
#include "orchestrator/views/status.h"
#include "orchestrator/views/sweep_importance.h"
#include "orchestrator/views/web/flame_data.h"
#include "orchestrator/views/web/packed_curves.h"
#include "orchestrator/views/web/trial_data.h"

namespace sweep {
namespace {

constexpr std::int64_t kTopTrialsOnPage = 5;

// The trials that a user is likely to open. They keep more of their curves and logs.
std::set<std::int64_t> notable_trials(const std::vector<ListedTrial>& trials, const Ranking& top,
                                      const Diagnosis& diagnosis) {
  constexpr std::size_t kMaxNotablePerKind = 40;
  std::set<std::int64_t> notable;
  for (const RankingRow& row : top.rows) notable.insert(row.trials.front());
  for (const Finding& finding :
       std::span(diagnosis.findings).first(std::min(diagnosis.findings.size(), kMaxNotablePerKind)))
    notable.insert(finding.trial.value_or(0));
  std::map<State, std::size_t> taken;
  for (const ListedTrial& trial : trials) {
    if ((trial.state == State::kFailed || trial.state == State::kRunning) &&
        ++taken[trial.state] <= kMaxNotablePerKind)
      notable.insert(trial.number);
  }
  return notable;
}

ListedTrial with_pruned_score(ListedTrial trial, const SweepReader& reader) {
  trial.objective = score_in_ranking(reader, trial);
  return trial;
}

Value describe_top_trials(const Ranking& top) {
  std::vector<Value> rows;
  for (const RankingRow& row : top.rows) {
    rows.emplace_back(Fields{{"trials", std::vector<Value>(row.trials.begin(), row.trials.end())},
                             {"value", row.figures.front()},
                             {"spread", row.spread()}});
  }
  return rows;
}

// With several objectives: the first trial and the figures of each feasible point.
Value describe_trade_offs(const SweepReader& reader, const PageOptions& options) {
  if (reader.sweep().other_objectives.empty()) return {};
  RankingRequest request{.count = INT64_MAX, .with_outdated = options.with_outdated};
  for (const Criterion& objective : reader.sweep().objectives()) request.by.push_back(objective.name);
  std::vector<Value> points;
  for (const RankingRow& row : rank_trials(reader, request).rows)
    points.emplace_back(Fields{{"trial", row.trials.front()}, {"figures", row.figures}});
  return points;
}

Value describe_parameters(const std::vector<std::string>& names, const std::vector<ListedTrial>& trials) {
  std::vector<Value> parameters;
  for (const std::string& name : names) {
    const bool is_numeric = std::ranges::all_of(trials, [&](const ListedTrial& trial) {
      const Value* value = find_path(trial.point, name);
      return value == nullptr || value->is_number();
    });
    parameters.emplace_back(Fields{{"name", name}, {"numeric", is_numeric}});
  }
  return parameters;
}

Fields constant_parameters(const SweepReader& reader, const std::vector<std::string>& varying,
                           const std::vector<ListedTrial>& trials) {
  Fields constants;
  for (const StoredParameter& parameter : reader.parameters()) {
    const Value* value = trials.empty() ? nullptr : find_path(trials.front().point, parameter.name);
    if (value != nullptr && std::ranges::count(varying, parameter.name) == 0)
      constants.push_back({parameter.name, value->argument()});
  }
  return constants;
}

// The main metric's comes first. A large sweep has time for only a few.
Value describe_importances(const SweepReader& reader, const std::vector<ListedTrial>& trials,
                           const std::optional<std::string>& metric) {
  const std::size_t max_count = std::clamp<std::size_t>(8000 / (trials.size() + 1), 6, 64);
  const SweepImportance first = estimate_sweep_importance(reader, trials, metric);
  std::vector<Value> all = {fields_of(first)};
  for (const std::string& name : reader.metric_names()) {
    if (name != metric && all.size() < max_count)
      all.emplace_back(fields_of(with_other_metric(first, reader, trials, name)));
  }
  return all;
}

}  // namespace

std::string page_data(const SweepReader& reader, const PageOptions& options) {
  const std::vector<ListedTrial> trials = list_trials(reader, options.with_outdated);
  const std::vector<std::string> parameters = varying_parameters(reader, trials);
  const std::optional<std::string> metric = main_metric(reader);
  const Ranking top = metric
                          ? rank_leaders(reader, {.count = kTopTrialsOnPage,
                                                  .by = reader.sweep().objective ? std::vector<std::string>()
                                                                                 : std::vector{*metric},
                                                  .with_outdated = options.with_outdated})
                          : Ranking();

  constexpr std::size_t kMinTrialsForThread = 1000;
  const bool is_parallel = trials.size() >= kMinTrialsForThread && reader.database().allows_parallel_reads();
  auto importances = std::async(is_parallel ? std::launch::async : std::launch::deferred, [&] {
    if (!is_parallel) return describe_importances(reader, trials, metric);
    Database own(reader.database().path(), Database::Access::kRead, reader.database().host());
    return describe_importances({own, reader.sweep()}, trials, metric);
  });
  CurvePacker packer(reader, metric, trials.size());
  TrialDescriber describer(reader, parameters);
  std::vector<std::string> described(trials.size());
  const auto describe_trial = [&](std::size_t index, const Timeline& timeline, bool is_notable) {
    const std::size_t log_bytes = options.without_logs ? 0 : max_log_bytes(is_notable ? 1 : trials.size());
    described[index] = describer.describe(with_pruned_score(trials[index], reader),
                                          packer.pack(timeline, is_notable), log_bytes);
  };
  SweepDoctor doctor;
  each_timeline(reader, [&](const Timeline& timeline) {
    doctor.examine(timeline);
    const auto trial = std::ranges::lower_bound(trials, *timeline.trial, {}, &ListedTrial::number);
    if (trial != trials.end() && trial->number == timeline.trial)
      describe_trial(static_cast<std::size_t>(trial - trials.begin()), timeline, false);
  });
  Diagnosis diagnosis = std::move(doctor).conclude();
  add_profiles(reader, diagnosis);
  diagnosis.warnings = ranking_warnings(reader);
  const std::set<std::int64_t> notable = notable_trials(trials, top, diagnosis);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const bool is_notable = notable.contains(trials[i].number);
    if (is_notable || described[i].empty())
      describe_trial(i, load_timeline(reader, trials[i].number), is_notable);
  }

  Fields status = status_fields(reader, options.with_outdated);
  if (options.without_logs)
    std::ranges::find(status, "failures", &Field::name)->value =
        fields_of(group_failures(reader, options.with_outdated, false));
  std::string json =
      Value(Fields{{"status", std::move(status)},
                   {"shared", describer.shared_values()},
                   {"description", reader.sweep().description},
                   {"commandOptions", shell_line({"--db", fs::absolute(reader.database().path()).string(),
                                                  "--sweep", reader.sweep().name})},
                   {"isWatched", reader.sweep().run.source.is_watched},
                   {"repeats", reader.sweep().repeats},
                   {"writtenAt", utc_timestamp()},
                   {"hasOutdated", options.with_outdated},
                   {"hasLogs", !options.without_logs},
                   {"metric", metric},
                   {"leaders", describe_top_trials(top)},
                   {"tradeOffs", describe_trade_offs(reader, options)},
                   {"hint", better_pruned_trial_hint(reader)},
                   {"parameters", describe_parameters(parameters, trials)},
                   {"constants", constant_parameters(reader, parameters, trials)},
                   {"series", packer.describe_series()},
                   {"metricsLeftOut", packer.metrics_left_out()},
                   {"doctor", fields_of(diagnosis)},
                   {"flameGraphs", flame_data(reader, diagnosis.findings)},
                   {"examined", describe_extent(diagnosis)},
                   {"importances", importances.get()}})
          .json();
  json.back() = ',';
  return json.append(R"("trials":[)").append(join(described, ",")).append("]}");
}

}  // namespace sweep
