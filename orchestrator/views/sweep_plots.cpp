#include "orchestrator/views/sweep_plots.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/store/ranking.h"
#include "orchestrator/store/timelines.h"
#include "orchestrator/store/trial_list.h"
#include "orchestrator/views/parameter_axis.h"
#include "orchestrator/views/svg_plot.h"
#include "orchestrator/views/sweep_importance.h"
#include "orchestrator/views/trial_series.h"

namespace sweep {
namespace {

constexpr std::size_t kMaxCurves = 50;

// The results by trial number. Under `repeats`, each is a point's mean, at its first trial.
std::map<std::int64_t, double> results_by_trial(const Ranking& ranking) {
  std::map<std::int64_t, double> results;
  for (const RankingRow& row : ranking.rows) results[row.trials.front()] = row.figures.front().real();
  return results;
}

Panel history_panel(const Ranking& ranking) {
  const auto& [name, goal] = ranking.criteria.front();
  Series each{.name = "each trial", .mark = Mark::kDots};
  Series best{.name = "best so far"};
  for (const auto& [trial, value] : results_by_trial(ranking)) {
    each.points.push_back({trial, value});
    const bool leads = best.points.empty() || is_better(goal, value, best.points.back().value);
    if (leads && !best.points.empty()) best.points.push_back({trial, best.points.back().value});
    if (leads) best.points.push_back({trial, value});
  }
  best.points.push_back({each.points.back().epoch, best.points.back().value});
  Panel panel = make_panel(name + " by trial", {each, best});
  panel.x_name = "trial";
  return panel;
}

// Nothing if no trial has more than one value, or if the criterion is no metric.
std::optional<Panel> curves_panel(const SweepReader& reader, const Ranking& ranking) {
  const std::string metric(reported_metric_of(ranking.criteria.front().name));
  std::vector<Series> curves;
  for (std::size_t rank = 0; rank < std::min(ranking.rows.size(), kMaxCurves); ++rank) {
    const std::int64_t trial = ranking.rows[rank].trials.front();
    Timeline timeline = load_timeline(reader, trial);
    timeline.trial = trial;
    for (Series& series : trial_metric_series(reader, timeline)) {
      if (series.name != metric || series.points.empty()) continue;
      if (!curves.empty() && series.is_by_step != curves.front().is_by_step) continue;
      series.name = fmt::format("trial {}", trial);
      if (curves.size() >= Panel::kMaxSeries) series.mark = Mark::kFaintLine;
      curves.push_back(std::move(series));
    }
  }
  const auto is_line = [](const Series& curve) {
    return std::ranges::count_if(curve.points,
                                 [](const CurvePoint& point) { return std::isfinite(point.value); }) > 1;
  };
  if (std::ranges::none_of(curves, is_line)) return std::nullopt;
  const std::string title =
      ranking.rows.size() > kMaxCurves ? fmt::format("{}, the best {} trials", metric, kMaxCurves) : metric;
  return make_panel(title, std::move(curves));
}

std::vector<Panel> parameter_panels(const SweepReader& reader, const Ranking& ranking) {
  const std::map<std::int64_t, double> results = results_by_trial(ranking);
  const std::vector<ListedTrial> trials = list_trials(reader, false);
  std::vector<Panel> panels;
  for (const StoredParameter& parameter : reader.parameters()) {
    std::vector<Value> values;
    Series dots{.mark = Mark::kDots};
    for (const ListedTrial& trial : trials) {
      const Value* value = parameter.varies ? find_path(trial.point, parameter.name) : nullptr;
      if (value == nullptr || !results.contains(trial.number)) continue;
      values.push_back(*value);
      dots.points.push_back({0, results.at(trial.number)});
    }
    if (values.empty()) continue;
    const ParameterAxis axis = make_parameter_axis(values);
    for (std::size_t i = 0; i < values.size(); ++i) dots.points[i].epoch = axis.positions[i];
    Panel& panel = panels.emplace_back(
        make_panel(fmt::format("{} by {}", ranking.criteria.front().name, parameter.name), {dots}));
    panel.x_name = parameter.name + (axis.is_logarithmic ? " (log scale)" : "");
    panel.x_ticks = axis.ticks;
    panel.first_epoch = 0;
    panel.last_epoch = ParameterAxis::kLength;
  }
  return panels;
}

}  // namespace

void write_sweep_svg(const SweepReader& reader, const PlotRequest& request, std::FILE* out) {
  RankingRequest wanted{.count = INT64_MAX, .where = request.where, .time_limit = request.time_limit};
  if (const auto by = request.by || reader.sweep().objective ? request.by : main_metric(reader))
    wanted.by = {*by};
  Ranking ranking = rank_trials(reader, wanted);
  std::erase_if(ranking.rows, [](const RankingRow& row) {
    return !row.figures.front().is_number() || !std::isfinite(row.figures.front().real());
  });
  if (ranking.rows.empty())
    throw UsageError(request.where ? "no completed trial meets that condition"
                                   : "no trial has completed with a value to draw");

  const auto wants = [&](PlotKind kind) {
    return request.kind == kind || request.kind == PlotKind::kOverview;
  };
  std::vector<Panel> panels;
  if (wants(PlotKind::kHistory)) panels.push_back(history_panel(ranking));
  if (auto curves = wants(PlotKind::kCurves) ? curves_panel(reader, ranking) : std::nullopt)
    panels.push_back(std::move(*curves));
  if (wants(PlotKind::kParameters))
    std::ranges::move(parameter_panels(reader, ranking), std::back_inserter(panels));
  const auto& [name, goal] = ranking.criteria.front();
  if (panels.empty()) {
    throw UsageError(
        request.kind == PlotKind::kCurves
            ? fmt::format("no trial reported {} more than once, so it has no curve", in_quotes(name))
            : "no parameter varies");
  }
  const int repeats = reader.sweep().repeats;
  write_svg_plots(
      reader.sweep().name,
      {fmt::format("{} {}. The {} {} is best.", ranking.has_pruned ? "The last values of" : "The results of",
                   count_with_noun(std::ssize(ranking.rows), ranking.has_pruned ? "pruned trial"
                                                             : repeats > 1      ? "repeated point"
                                                                                : "completed trial"),
                   goal == Goal::kMaximize ? "highest" : "lowest", name)},
      panels, out);
}

}  // namespace sweep
