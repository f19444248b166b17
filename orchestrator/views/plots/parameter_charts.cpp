// The charts of what the parameters do.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/model/statistics.h"
#include "orchestrator/views/figure/scale.h"
#include "orchestrator/views/plots/plot_source.h"
#include "orchestrator/views/sweep_importance.h"

namespace sweep {
namespace {

struct ParameterAxis {
  ChartAxis axis;
  std::vector<double> positions;  // one for each ranked row; NaN where it lacks the parameter
};

std::string level_label(const Value& value) {
  constexpr std::size_t kLongNumber = 7;
  return value.kind() == Value::Kind::kReal && value.argument().size() > kLongNumber
             ? fmt::format("{:.3g}", value.real())
             : value.argument();
}

// Up to `max_levels` different numbers, or any values that are not numbers, are evenly spaced.
ParameterAxis parameter_axis(PlotSource& source, const std::string& name, std::size_t max_levels) {
  std::vector<const Value*> values;
  std::map<std::string, Value> by_identity;
  for (const RankingRow& row : source.ranking().rows) {
    const Value* value = values.emplace_back(find_path(source.trial(row.trials.front()).point, name));
    if (value != nullptr) by_identity.emplace(value->identity(), *value);
  }
  std::vector<Value> levels;
  for (const auto& [identity, value] : by_identity) levels.push_back(value);
  std::ranges::stable_sort(levels, {},
                           [](const Value& value) { return value.is_number() ? value.real() : HUGE_VAL; });
  const bool is_continuous = levels.size() > max_levels && std::ranges::all_of(levels, &Value::is_number);
  ParameterAxis made{{name}};
  std::map<std::string, double> position_of;
  for (const Value& level : levels) {
    position_of[level.identity()] =
        is_continuous ? level.real() : static_cast<double>(made.axis.categories.size());
    if (!is_continuous) made.axis.categories.push_back(level_label(level));
  }
  for (const Value* value : values)
    made.positions.push_back(value == nullptr ? NAN : position_of.at(value->identity()));
  // The trials that were pruned or failed show how it was sampled too.
  std::vector<double> sampled;
  for (const ListedTrial& trial : source.trials()) {
    if (const Value* value = find_path(trial.point, name); value != nullptr && value->is_number())
      sampled.push_back(value->real());
  }
  made.axis.is_logarithmic = is_continuous && (suits_log_scale(made.positions) || suits_log_scale(sampled));
  return made;
}

// Cuts a continuous parameter into equal bands, each named by its middle.
ParameterAxis banded_axis(PlotSource& source, const std::string& name) {
  constexpr std::size_t kMaxLevels = 12;
  constexpr int kBands = 5;
  ParameterAxis made = parameter_axis(source, name, kMaxLevels);
  if (!made.axis.categories.empty()) return made;
  const bool is_log = std::exchange(made.axis.is_logarithmic, false);
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (double& position : made.positions) {
    if (is_log) position = std::log(position);
    std::tie(low, high) = std::pair(std::fmin(low, position), std::fmax(high, position));
  }
  for (double& position : made.positions)
    position = std::min(std::floor((position - low) / (high - low) * kBands), kBands - 1.0);
  for (int band = 0; band < kBands; ++band) {
    const double middle = std::lerp(low, high, (band + 0.5) / kBands);
    const int digits = is_log || high - low > std::abs(high) / 2 ? 2 : 4;
    made.axis.categories.push_back(format_number(
        parse_real(fmt::format("{:.{}g}", is_log ? std::exp(middle) : middle, digits)).value_or(0)));
  }
  source.remark(fmt::format("{} is cut into {} bands, each named by its middle.", name, kBands));
  return made;
}

std::vector<std::string> heatmap_parameters(PlotSource& source) {
  const std::vector<std::string> varying = varying_parameters(source.reader(), source.trials());
  for (const std::string& name : source.request().axes) {
    if (std::ranges::count(varying, name) == 0)
      throw UsageError(fmt::format("no parameter {} varies in this sweep{}", in_quotes(name),
                                   did_you_mean(name, varying)));
  }
  if (!source.request().axes.empty()) return source.request().axes;
  std::vector<std::string> names =
      estimate_sweep_importance(source.reader(), source.trials(), source.metric()).parameters;
  std::erase_if(names, [&](const std::string& name) {
    return parameter_axis(source, name, SIZE_MAX).axis.categories.size() < 2;
  });
  if (names.size() < 2)
    throw UsageError("a heat map needs two parameters that vary; `sweep plot parameters` draws one");
  return {names[1], names[0]};
}

}  // namespace

std::vector<Chart> parameter_charts(PlotSource& source) {
  constexpr std::size_t kMaxLevels = 7;
  std::vector<double> results;
  for (const RankingRow& row : source.ranking().rows) results.push_back(row.figures.front().real());
  std::vector<Chart> charts;
  for (const StoredParameter& parameter : source.reader().parameters()) {
    if (!parameter.varies) continue;
    const auto [axis, positions] = parameter_axis(source, parameter.name, kMaxLevels);
    Layer dots{.mark = Layer::Mark::kDots};
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (!std::isnan(positions[i])) dots.points.push_back({positions[i], results[i]});
    }
    if (!dots.points.empty())
      charts.push_back({.x = axis, .y = source.metric_axis(results), .layers = {dots}});
  }
  return charts;
}

Chart heatmap_chart(PlotSource& source) {
  constexpr std::size_t kMaxCategories = 40;
  const std::vector<RankingRow>& rows = source.ranking().rows;
  const std::vector<std::string> names = heatmap_parameters(source);
  const ParameterAxis x = banded_axis(source, names[0]);
  const ParameterAxis y = banded_axis(source, names[1]);
  if (std::max(x.axis.categories.size(), y.axis.categories.size()) > kMaxCategories)
    throw UsageError(fmt::format("a heat map takes up to {} values of a parameter; choose others with --axes",
                                 kMaxCategories));
  std::map<std::pair<int, int>, std::vector<double>> values;
  std::vector<double> losses;
  const auto& [metric, goal] = source.criterion();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (std::isnan(x.positions[i]) || std::isnan(y.positions[i])) continue;
    values[{static_cast<int>(x.positions[i]), static_cast<int>(y.positions[i])}].push_back(
        rows[i].figures.front().real());
    losses.push_back(as_loss(goal, rows[i].figures.front().real()));
  }
  if (values.empty())
    throw UsageError(fmt::format("no trial has both {} and {}; choose others with --axes",
                                 in_quotes(names[0]), in_quotes(names[1])));

  // One exploded trial would swamp its cell's mean, and the colour scale.
  const bool has_outlier = std::ranges::max(losses) > outlier_limit(losses);
  const bool is_summary = values.size() < losses.size() || source.reader().sweep().repeats > 1;
  Chart chart{.title = (!is_summary   ? ""
                        : has_outlier ? "median "
                                      : "mean ") +
                       metric,
              .x = x.axis,
              .y = y.axis};
  std::vector<double> cell_losses;
  for (auto& [place, all] : values) {
    chart.cells.push_back(
        {place.first, place.second, has_outlier ? median(all) : mean_and_deviation(all).first});
    cell_losses.push_back(as_loss(goal, chart.cells.back().value));
  }
  std::ranges::sort(cell_losses);
  const bool is_by_rank = cell_losses.back() > outlier_limit(cell_losses) || source.request().is_logarithmic;
  for (HeatCell& cell : chart.cells) {
    const double loss = as_loss(goal, cell.value);
    const auto rank = static_cast<double>(std::ranges::lower_bound(cell_losses, loss) - cell_losses.begin());
    cell.quality =
        1 - (is_by_rank ? rank / static_cast<double>(cell_losses.size() - 1)
                        : (loss - cell_losses.front()) / (cell_losses.back() - cell_losses.front()));
    if (!std::isfinite(cell.quality)) cell.quality = 1;
  }
  if (is_by_rank) source.remark("The colours go by rank.");
  return chart;
}

Chart importance_chart(PlotSource& source) {
  constexpr std::size_t kMaxBars = 12;
  const SweepImportance importance =
      estimate_sweep_importance(source.reader(), source.trials(), source.metric());
  const std::size_t count = std::min(importance.parameters.size(), kMaxBars);
  Chart chart{.x = {.title = "importance (%)", .starts_at_zero = true}};
  for (std::size_t i = count; i-- > 0;) chart.y.categories.push_back(importance.parameters[i]);
  for (const auto& [label, estimate] : {std::pair(importance.metric.value_or(""), importance.for_metric),
                                        std::pair(time_label(importance), importance.for_time)}) {
    if (estimate.shares.empty()) continue;
    Layer& bars = chart.layers.emplace_back(Layer{.mark = Layer::Mark::kBars, .label = "for " + label});
    for (std::size_t i = 0; i < count; ++i)
      bars.points.push_back({100 * estimate.shares[i], static_cast<double>(count - 1 - i)});
  }
  for (const std::string& note : reliability_notes(importance)) source.remark(note);
  if (chart.layers.empty())
    throw UsageError("there is no estimate to draw: " + importance.for_metric.why_unavailable);
  if (count < importance.parameters.size())
    source.remark(fmt::format("Only the first {} parameters are drawn.", count));
  return chart;
}

}  // namespace sweep
