#include "orchestrator/store/ranking.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/model/pareto.h"
#include "orchestrator/model/statistics.h"
#include "orchestrator/store/best_epoch.h"
#include "orchestrator/store/query.h"
#include "orchestrator/store/results_table.h"

namespace sweep {
namespace {

// Takes rows of: the trial, what identifies its point, whether that is feasible, its figures.
class RepeatCollector : public RowSink {
 public:
  void begin(const std::vector<std::string>&) override {}
  void add(const std::vector<Value>& row) override {
    const auto [entry, is_new] = index_by_point_.emplace(row[1].argument(), points_.size());
    if (is_new)
      points_.push_back(
          {{.figures = {row.begin() + kFirstFigure, row.end()}, .is_feasible = row[2].real() != 0}});
    RepeatGroup& point = points_[entry->second];
    point.ranked.trials.push_back(row[0].integer().value_or(0));
    point.columns.resize(row.size() - kFirstFigure);
    for (std::size_t i = kFirstFigure; i < row.size(); ++i)
      point.columns[i - kFirstFigure].push_back(row[i].real());
  }
  void end() override {}

  std::vector<RankingRow> take_means() {
    std::vector<RankingRow> rows;
    for (auto& [ranked, columns] : points_) {
      std::ranges::sort(ranked.trials);
      for (std::size_t i = 0; i < columns.size() && ranked.trials.size() > 1; ++i) {
        const auto [mean, deviation] = mean_and_deviation(columns[i]);
        if (ranked.figures[i].is_number()) ranked.figures[i] = mean;
        ranked.spreads.push_back(deviation);
      }
      rows.push_back(std::move(ranked));
    }
    return rows;
  }

 private:
  static constexpr std::size_t kFirstFigure = 3;

  struct RepeatGroup {
    RankingRow ranked;
    std::vector<std::vector<double>> columns;
  };

  std::vector<RepeatGroup> points_;
  std::unordered_map<std::string, std::size_t> index_by_point_;
};

// A pruned trial counts by its last value; one that has plateaued counts as if complete.
std::string objective_or_pruned_value(const SweepReader& reader, const ResultColumn& metric) {
  const StoredSweep& sweep = reader.sweep();
  if (sweep.objective->summary == Summary::kLast)
    return fmt::format("coalesce(objective, {})", double_quoted(metric.name));
  const std::string plateaued_values = fmt::format(
      R"(results.reason = 'patience' AND m.sweep_id = {0} AND m.trial = results.trial
         AND m.name_id = (SELECT n.id FROM metric_name AS n JOIN sweep_record AS s ON s.id = n.sweep_id AND s.metric = n.name
                          WHERE s.id = {0}))",
      sweep.id);
  return fmt::format(
      R"(coalesce(objective,
           (SELECT value FROM step_record AS m WHERE {3}
              AND step = (SELECT best_step FROM trial_record WHERE sweep_id = {1} AND trial = m.trial)),
           (SELECT {0}(value) FROM metric_record AS m WHERE {3}), {2}))",
      sweep.objective->goal == Goal::kMaximize ? "max" : "min", sweep.id, double_quoted(metric.name),
      plateaued_values);
}

// In SQL. An objective that no trial has reported yet is no mistake.
std::string column_to_rank_by(const SweepReader& reader, const std::string& by) {
  if (auto column = ranked_column(reader, by)) return std::move(*column);
  if (std::ranges::count(reader.sweep().other_objectives, by, &Criterion::name) > 0) return "NULL";
  const std::string hint = did_you_mean(by, reader.metric_names());
  throw UsageError(fmt::format("this sweep has no metric {}{}", in_quotes(by),
                               hint.empty() ? "; " + reader.metrics_seen() : hint));
}

void keep_pareto_front(Ranking& ranking) {
  // Compare only points with the most repeats, so that one lucky run cannot dominate a mean of several.
  std::size_t max_repeats = 0;
  for (const RankingRow& row : ranking.rows) max_repeats = std::max(max_repeats, row.trials.size());
  std::erase_if(ranking.rows, [&](const RankingRow& row) { return row.trials.size() < max_repeats; });
  std::vector<std::vector<double>> losses;
  for (const RankingRow& row : ranking.rows) {
    std::vector<double>& own = losses.emplace_back();
    if (!ranking.rows.back().is_feasible)
      own.push_back(row.is_feasible ? 0 : 1);  // so that it dominates no feasible row
    for (std::size_t i = 0; i < row.figures.size(); ++i)
      own.push_back(as_loss(ranking.criteria[i].goal, row.figures[i].real()));
  }
  std::vector<RankingRow> front;
  for (const std::size_t index : pareto_front(losses)) front.push_back(std::move(ranking.rows[index]));
  ranking.rows = std::move(front);
}

std::vector<Criterion> criteria_of(const SweepReader& reader, const RankingRequest& request) {
  const auto& objective = reader.sweep().objective;
  if (request.by.empty() && !objective)
    throw UsageError(
        fmt::format("this sweep names no metric to rank by; add --by METRIC ({})", reader.metrics_seen()));
  std::vector<Criterion> criteria;
  for (const std::string& name : request.by.empty() ? std::vector{objective->name} : request.by) {
    const bool is_objective = objective && (name == objective->name || name == "objective");
    Criterion criterion =
        is_objective ? Criterion{objective->name, objective->goal} : Criterion{name, guess_goal(name)};
    for (const Criterion& other : reader.sweep().other_objectives) {
      if (other.name == name) criterion = other;
    }
    if (criteria.size() < request.goals.size()) criterion.goal = request.goals[criteria.size()];
    criteria.push_back(std::move(criterion));
  }
  return criteria;
}

// In SQL over `results`. Under `repeats`, every trial of the point must be.
std::string is_feasible_sql(const StoredSweep& sweep) {
  if (sweep.constraints.empty()) return "1";
  return fmt::format(R"(trial NOT IN (SELECT trial FROM trial_record WHERE sweep_id = {0} AND (feasible = 0 OR
                          position IN (SELECT position FROM trial_record WHERE sweep_id = {0} AND feasible = 0))))",
                     sweep.id);
}

bool has_only_pruned(const SweepReader& reader) {
  const auto has = [&](State state) {
    return !reader.database()
                .value(
                    "SELECT 1 FROM trial_record WHERE sweep_id = ?1 AND state = ?2 AND position IS NOT NULL "
                    "LIMIT 1",
                    {reader.sweep().id, name_of(state)})
                .is_null();
  };
  return !has(State::kCompleted) && has(State::kPruned);
}

}  // namespace

std::optional<std::string> ranked_column(const SweepReader& reader, const std::string& name) {
  const std::vector<ResultColumn> columns = result_columns(reader);
  auto found = std::ranges::find_if(columns, [&](const ResultColumn& c) {
    return c.source == ResultColumn::Source::kMetric && c.key == name;
  });
  if (const auto& objective = reader.sweep().objective; objective && name == objective->name)
    return found == columns.end() ? "objective" : objective_or_pruned_value(reader, *found);
  if (found != columns.end() && scores_by_best_epoch(reader)) {
    const auto at_best = std::ranges::find_if(columns, [&](const ResultColumn& c) {
      return c.source == ResultColumn::Source::kMetricAtBest && c.key == name;
    });
    if (at_best != columns.end()) found = at_best;
  }
  if (found == columns.end()) found = std::ranges::find(columns, name, &ResultColumn::name);
  return found == columns.end() ? std::nullopt : std::optional(double_quoted(found->name));
}

Ranking rank_front(const SweepReader& reader, RankingRequest request) {
  if (request.by.empty()) {
    for (const Criterion& objective : reader.sweep().objectives()) request.by.push_back(objective.name);
  }
  const std::int64_t count = std::exchange(request.count, INT64_MAX);
  Ranking ranking = rank_trials(reader, request);
  keep_pareto_front(ranking);
  ranking.is_front = true;
  if (count < std::ssize(ranking.rows)) ranking.rows.resize(static_cast<std::size_t>(count));
  return ranking;
}

Ranking rank_leaders(const SweepReader& reader, const RankingRequest& request) {
  return reader.sweep().other_objectives.empty() ? rank_trials(reader, request) : rank_front(reader, request);
}

Ranking rank_trials(const SweepReader& reader, const RankingRequest& request) {
  Ranking ranking{.criteria = criteria_of(reader, request),
                  .has_pruned = request.with_pruned || has_only_pruned(reader)};
  const Goal goal = ranking.criteria.front().goal;
  const int repeats = reader.sweep().repeats;
  std::string columns;
  std::string are_finite;
  for (const Criterion& criterion : ranking.criteria) {
    const std::string column = column_to_rank_by(reader, criterion.name);
    columns += ", " + column;
    are_finite += fmt::format(" AND abs({}) < 9e999", column);
  }
  const std::string point = repeats == 1
                                ? "trial"
                                : fmt::format(
                                      "(SELECT coalesce(position, params) FROM trial_record AS t WHERE "
                                      "sweep_id = {} AND t.trial = results.trial)",
                                      reader.sweep().id);
  const std::string is_feasible = is_feasible_sql(reader.sweep());
  RepeatCollector collector;
  run_query(
      reader,
      fmt::format(
          "SELECT trial, {}, {}{} FROM results WHERE state IN ('completed'{}) AND (current OR {}) AND {}{} "
          "AND ({}\n) ORDER BY 3 DESC, 4 {}, trial LIMIT {}",
          point, is_feasible, columns, ranking.has_pruned ? ", 'pruned'" : "", request.with_outdated ? 1 : 0,
          request.with_infeasible ? "1" : is_feasible, are_finite, request.where.value_or("1"),
          goal == Goal::kMaximize ? "DESC" : "ASC", repeats == 1 ? request.count : -1),
      collector, request.time_limit);
  ranking.rows = collector.take_means();
  if (repeats > 1) {
    std::ranges::stable_sort(ranking.rows, {}, [&](const RankingRow& row) {
      return std::tuple(!row.is_feasible, std::ssize(row.trials) < repeats,
                        as_loss(goal, row.figures.front().real()));
    });
    ranking.rows.resize(
        static_cast<std::size_t>(std::min<std::int64_t>(std::ssize(ranking.rows), request.count)));
  }
  return ranking;
}

}  // namespace sweep
