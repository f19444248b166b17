// The charts with a mark for each trial.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/store/timelines.h"
#include "orchestrator/views/diagnosis.h"
#include "orchestrator/views/figure/scale.h"
#include "orchestrator/views/leaderboard.h"
#include "orchestrator/views/plots/curve_charts.h"
#include "orchestrator/views/plots/plot_source.h"

namespace sweep {
namespace {

std::vector<double> coordinates(const Layer& layer, double Position::*axis) {
  std::vector<double> values;
  for (const Position& point : layer.points) values.push_back(point.*axis);
  return values;
}

// Joins the points by a level line and then an upright one.
Layer staircase(const std::vector<Position>& corners, std::string label) {
  Layer steps{.label = std::move(label)};
  for (const Position& corner : corners) {
    if (!steps.points.empty()) steps.points.push_back({corner.x, steps.points.back().y});
    steps.points.push_back(corner);
  }
  return steps;
}

Chart single_trial_times(PlotSource& source) {
  const std::int64_t trial = source.trials().front().number;
  const Timeline timeline = load_timed_timeline(source.reader(), trial);
  const std::vector<Series> costs = cost_series(timeline);
  if (costs.empty() || (costs[0].name != kEpochTimeSeries && costs[0].name != kStepTimeSeries))
    throw UsageError("no trial has a timed epoch to draw");
  source.remark(fmt::format("The times of trial {}.", trial));
  Chart chart = chart_of(make_panel(costs[0].name, {costs[0]}));
  chart.y.is_logarithmic = source.request().is_logarithmic;
  return chart;
}

}  // namespace

Chart history_chart(PlotSource& source) {
  const bool has_repeats = source.reader().sweep().repeats > 1;
  Layer dots{.mark = Layer::Mark::kDots,
             .label = has_repeats ? "each point's mean" : "each trial",
             .is_faint = true};
  std::map<std::int64_t, const RankingRow*> by_trial;
  for (const RankingRow& row : source.ranking().rows) by_trial[row.trials.front()] = &row;
  const std::size_t all_repeats = source.ranking().rows.front().trials.size();
  std::vector<Position> records;
  for (const auto& [trial, row] : by_trial) {
    const Position& point =
        dots.points.emplace_back(Position{static_cast<double>(trial), row->figures.front().real()});
    if (row->trials.size() >= all_repeats &&
        (records.empty() || is_better(source.criterion().goal, point.y, records.back().y)))
      records.push_back(point);
  }
  records.push_back({dots.points.back().x, records.back().y});
  return {.x = {.title = "trial", .is_integer = true},
          .y = source.metric_axis(coordinates(dots, &Position::y)),
          .layers = {staircase(records, "best so far"), dots}};
}

Chart pareto_chart(PlotSource& source) {
  const std::vector<Criterion> objectives = source.reader().sweep().objectives();
  std::vector<std::string> names(source.request().axes.rbegin(),
                                 source.request().axes.rend());  // y comes first
  if (names.empty() && source.metric()) {
    names = {*source.metric()};
    const auto other =
        std::ranges::find_if(objectives, [&](const Criterion& each) { return each.name != names[0]; });
    names.push_back(objectives.size() > 1 ? other->name : "seconds");
  }
  if (names.empty() || names[0] == names[1])
    throw UsageError("a front needs two different figures; name them, as in --axes seconds,loss");
  const auto layer_of = [&](const Ranking& ranking, Layer layer) {
    const auto scaled = [&](const RankingRow& row, std::size_t i) {
      return row.figures[i].real() / (names[i] == kPeakMemory ? 1 << 20 : 1);
    };
    for (const RankingRow& row : ranking.rows) layer.points.push_back({scaled(row, 1), scaled(row, 0)});
    return layer;
  };
  const Ranking all = source.rank(names);
  const Layer dots = layer_of(all, {.mark = Layer::Mark::kDots, .label = "others", .is_faint = true});
  Layer front = layer_of(source.rank(names, true), {.mark = Layer::Mark::kDots, .label = "Pareto front"});
  std::ranges::reverse(front.points);  // from the best x to the best y
  source.remark(fmt::format("{}. The front is for the {}.", describe_ranked(source, all),
                            describe_directions(all.criteria)));
  if (objectives.size() > 2) source.remark("It ignores the other objectives.");
  const auto axis = [&](std::size_t i, double Position::*part) {
    return ChartAxis{.title = names[i] == kPeakMemory ? "peak memory (MiB)" : names[i],
                     .is_logarithmic = suits_log_scale(coordinates(dots, part)) ||
                                       (i == 0 && source.request().is_logarithmic)};
  };
  if (source.request().is_logarithmic && std::ranges::min(coordinates(dots, &Position::y)) <= 0)
    source.remark(kLogScaleRemark);
  Layer steps = staircase(front.points, "");
  steps.is_faint = true;
  return {.x = axis(1, &Position::x), .y = axis(0, &Position::y), .layers = {front, dots, steps}};
}

Chart times_chart(PlotSource& source) {
  if (source.trials().size() == 1) return single_trial_times(source);
  const SweepReader::Causes causes = worst_causes(source.reader());
  Layer normal{.mark = Layer::Mark::kDots};
  Layer slowed{.mark = Layer::Mark::kTriangles, .label = "slowed down"};
  const bool has_several_epochs =
      std::ranges::any_of(source.trials(), [](const ListedTrial& trial) { return trial.epochs > 1; });
  std::optional<bool> is_by_step;
  each_timeline(source.reader(), [&](const Timeline& timeline) {
    if (!std::ranges::binary_search(source.trials(), *timeline.trial, {}, &ListedTrial::number)) return;
    const auto by_step = timeline_by_step(timeline);
    if (!by_step && timeline.epochs.size() == 1 && has_several_epochs)
      return source.remark("Trials of one epoch are left out, since it includes their start-up.");
    const Seconds seconds = (by_step ? *by_step : timeline).median_seconds();
    if (!std::isfinite(seconds)) return;
    if (!is_by_step) is_by_step = by_step.has_value();
    if (is_by_step != by_step.has_value()) return source.remark("Trials timed in another unit are left out.");
    (causes.contains(*timeline.trial) ? slowed : normal)
        .points.push_back({static_cast<double>(*timeline.trial), seconds});
  });
  if (!is_by_step) throw UsageError("no trial has a timed epoch to draw");
  source.remark(fmt::format("The median {} of each of {}.", *is_by_step ? "step" : "epoch",
                            count_with_noun(std::ssize(normal.points) + std::ssize(slowed.points), "trial")));
  Chart chart{.x = {.title = "trial", .is_integer = true},
              .y = {.title = *is_by_step          ? kStepTimeSeries
                             : has_several_epochs ? kEpochTimeSeries
                                                  : "seconds",
                    .is_logarithmic = source.request().is_logarithmic,
                    .starts_at_zero = true},
              .layers = {normal}};
  if (!slowed.points.empty()) {
    chart.layers[0].label = "no slowdown found";
    chart.layers.push_back(slowed);
  }
  return chart;
}

}  // namespace sweep
