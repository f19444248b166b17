#include "orchestrator/views/plots/curve_charts.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "orchestrator/analysis/finding.h"
#include "orchestrator/base/text.h"
#include "orchestrator/model/statistics.h"
#include "orchestrator/store/timelines.h"
#include "orchestrator/views/plots/plot_source.h"
#include "orchestrator/views/trial_series.h"

namespace sweep {
namespace {

constexpr std::size_t kMaxPointsInLine = 600;

Layer layer_of(const Series& series) {
  Layer layer{.label = series.name};
  for (const auto& [position, value] : downsample(series.points, kMaxPointsInLine))
    layer.points.push_back({static_cast<double>(position), value});
  return layer;
}

// Where all the curves have a value.
Layer mean_layer(const std::vector<Series>& curves) {
  std::map<std::int64_t, std::vector<double>> values;
  for (const Series& curve : curves) {
    for (const auto& [position, value] : curve.points) values[position].push_back(value);
  }
  std::erase_if(values, [&](const auto& entry) { return entry.second.size() < curves.size(); });
  Layer layer;
  const std::size_t stride = values.size() / kMaxPointsInLine + 1;
  for (std::size_t left = values.size(); const auto& [position, all] : values) {
    if (--left % stride != 0 && !layer.points.empty()) continue;
    const auto [mean, deviation] = mean_and_deviation(all);
    layer.points.push_back({static_cast<double>(position), mean});
    layer.spreads.push_back(deviation);
  }
  return layer;
}

// By its settings if they are short, since those mean more to a paper's reader than a number does.
std::string label_of(const PlotSource& source, const std::vector<std::int64_t>& trials) {
  constexpr std::size_t kMaxLength = 44;
  const std::string text = legend_text(source.reader().varying(source.trial(trials.front()).point));
  return fmt::format("trial{} {}{}", trials.size() > 1 ? "s" : "", format_numbers(trials),
                     text.empty() || text.size() > kMaxLength ? "" : ": " + text);
}

// All the values of the leaders, and those of the others unless they are far off.
std::pair<double, double> range_in_view(const std::vector<Layer>& layers) {
  const auto range_of = [&](double low, double high, bool is_faint) {
    std::pair range(HUGE_VAL, -HUGE_VAL);
    for (const Layer& layer : layers) {
      for (std::size_t i = 0; i < layer.points.size() && (is_faint || !layer.is_faint); ++i) {
        const double y = layer.points[i].y;
        const double spread = layer.spreads.empty() ? 0 : layer.spreads[i];
        if (y > low && y < high)
          range = {std::fmin(range.first, y - spread), std::fmax(range.second, y + spread)};
      }
    }
    return range;
  };
  const auto [low, high] = range_of(-HUGE_VAL, HUGE_VAL, false);
  const double reach = 3 * std::max(high - low, std::abs(high) / 10);
  return range_of(std::nextafter(low - reach, -HUGE_VAL), std::nextafter(high + reach, HUGE_VAL), true);
}

}  // namespace

Chart chart_of(const Panel& panel) {
  Chart chart{.x = {.title = panel.axis_name(), .is_integer = true},
              .y = {.title = panel.title, .starts_at_zero = panel.series.front().is_cost}};
  for (const Series& series : panel.series) chart.layers.push_back(layer_of(series));
  if (chart.layers.size() == 1) chart.layers.front().label.clear();
  return chart;
}

std::string legend_text(const Fields& settings) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : settings)
    parts.push_back(
        name + "=" +
        (value.kind() == Value::Kind::kReal ? fmt::format("{:.3g}", value.real()) : value.argument()));
  return join(parts, ", ");
}

Series load_curve(const SweepReader& reader, std::int64_t trial, const std::string& metric) {
  Timeline timeline = load_timeline(reader, trial);
  timeline.trial = trial;
  std::vector<Series> all = trial_metric_series(reader, timeline);
  const auto found = std::ranges::find(all, reported_metric_of(metric), &Series::name);
  return found == all.end() ? Series{metric} : std::move(*found);
}

std::optional<Chart> curves_chart(PlotSource& source) {
  constexpr std::size_t kMaxCurves = 50;
  constexpr std::size_t kColouredCurves = 3;
  constexpr std::size_t kMaxAllColoured = 5;
  const std::vector<RankingRow>& rows = source.ranking().rows;
  const std::size_t coloured = rows.size() <= kMaxAllColoured ? rows.size() : kColouredCurves;
  const std::string metric(reported_metric_of(source.criterion().name));
  Chart chart{.x = {.is_integer = true},
              .y = {.title = metric, .is_logarithmic = source.request().is_logarithmic}};
  for (const RankingRow& row : std::span(rows).first(std::min(rows.size(), kMaxCurves))) {
    std::vector<Series> curves;
    for (const std::int64_t trial : row.trials) {
      Series curve = load_curve(source.reader(), trial, metric);
      const char* unit = curve.is_by_step ? "step" : "epoch";
      if (chart.x.title.empty() && !curve.points.empty()) chart.x.title = unit;
      if (chart.x.title == unit) curves.push_back(std::move(curve));
    }
    if (curves.empty()) continue;
    Layer layer = curves.size() == 1 ? layer_of(curves.front()) : mean_layer(curves);
    // Long curves are thinned, each at other steps.
    const bool has_mean = curves.size() > 1 &&
                          layer.points.size() >= std::min(curves.front().points.size(), kMaxPointsInLine) / 4;
    if (curves.size() > 1 && !has_mean) layer = layer_of(curves.front());
    if (curves.size() > 1)
      source.remark(has_mean ? "A curve is the mean of its repeats, and a band is one standard deviation."
                             : "A curve without a band is its point's first repeat.");
    layer.is_faint = chart.layers.size() >= coloured;
    layer.label = !layer.is_faint                   ? label_of(source, row.trials)
                  : chart.layers.size() == coloured ? "others"
                                                    : "";
    if (layer.is_faint) layer.spreads.clear();
    chart.layers.push_back(std::move(layer));
  }
  if (std::ranges::none_of(chart.layers, [](const Layer& layer) { return layer.points.size() > 1; }))
    return std::nullopt;
  if (rows.size() > kMaxCurves) source.remark(fmt::format("Only the best {} curves are drawn.", kMaxCurves));
  const auto has_no_logarithm = [](const Layer& layer) {
    return std::ranges::any_of(layer.points, [](const Position& point) { return point.y <= 0; });
  };
  if (chart.y.is_logarithmic && std::ranges::any_of(chart.layers, has_no_logarithm))
    source.remark(kLogScaleRemark);
  if (!chart.y.is_logarithmic) chart.y.range = range_in_view(chart.layers);
  return chart;
}

}  // namespace sweep
