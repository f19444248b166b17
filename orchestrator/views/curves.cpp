#include "orchestrator/views/curves.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

namespace sweep {
namespace {

struct SensorSeries {
  const char* name;
  Sensor sensor;
  bool is_rate;
  double unit;
};

constexpr std::array<SensorSeries, 4> kSensorSeries = {{
    {"CPU (cores)", Sensor::kCpu, true, 1},
    {kMemorySeries, Sensor::kResident, false, 1 << 20},
    {"GPU use (%)", Sensor::kGpuUtilization, false, 0.01},
    {"GPU memory (MiB)", Sensor::kGpuMemory, false, 1 << 20},
}};

void widen_if_flat(Panel& panel) {
  const double size = std::max(std::abs(panel.low), std::abs(panel.high));
  if (panel.high - panel.low > std::max(1e-9 * size, 1e-300)) return;
  const double margin = size < 1e-200 ? 1 : size / 10;
  panel.is_flat = true;
  panel.low = std::max(panel.low - margin, std::numeric_limits<double>::lowest());
  panel.high = std::min(panel.high + margin, std::numeric_limits<double>::max());
}

void add_to_panel(Panel& panel, Series series) {
  if (series.is_cost) panel.low = 0;
  for (const auto& [epoch, value] : series.points) {
    panel.first_epoch = std::min(panel.first_epoch, epoch);
    panel.last_epoch = std::max(panel.last_epoch, epoch);
    if (!std::isfinite(value)) continue;
    panel.low = std::min(panel.low, value);
    panel.high = std::max(panel.high, value);
  }
  panel.series.push_back(std::move(series));
}

// A line that just ends would hide that training diverged.
std::string describe_first_gap(const Panel& panel) {
  const CurvePoint* first = nullptr;
  for (const Series& series : panel.series) {
    const auto gap = std::ranges::find_if(
        series.points, [](const CurvePoint& point) { return !std::isfinite(point.value); });
    if (gap != series.points.end() && (first == nullptr || gap->epoch < first->epoch)) first = &*gap;
  }
  if (first == nullptr) return "";
  return fmt::format(" ({} at {} {})", std::isnan(first->value) ? "NaN" : "infinite", panel.axis_name(),
                     first->epoch);
}

}  // namespace

std::vector<Series> metric_series(const Timeline& timeline) {
  std::vector<Series> all;
  std::unordered_map<std::string_view, std::size_t> index_of;
  for (const Epoch& epoch : timeline.epochs) {
    for (std::size_t index = 0; const auto& [name, value, source, origin] : epoch.metrics) {
      // Epochs usually report the same metrics in the same order.
      if (index >= all.size() || all[index].name != name)
        index = index_of.emplace(name, all.size()).first->second;
      if (index == all.size()) all.push_back({name});
      all[index++].points.push_back({epoch.number, value});
    }
  }
  return all;
}

std::vector<Series> cost_series(const Timeline& timeline) {
  if (const auto by_step = timeline_by_step(timeline)) return cost_series(*by_step);
  std::vector<Series> all = {
      {timeline.is_by_step ? kStepTimeSeries : kEpochTimeSeries, {}, true, timeline.is_by_step}};
  for (const Epoch& epoch : timeline.epochs) {
    if (std::isfinite(epoch.seconds)) all[0].points.push_back({epoch.number, epoch.seconds});
  }
  for (const auto& [name, sensor, is_rate, unit] : kSensorSeries) {
    Series& series = all.emplace_back(Series{name, {}, true, timeline.is_by_step});
    for (const UsageReport& usage : timeline.usage) {
      const double figure = is_rate ? usage.resources.per_second(sensor) : usage.resources[sensor];
      if (std::isfinite(figure)) series.points.push_back({usage.last_epoch, figure / unit});
    }
  }
  std::erase_if(all, [](const Series& series) { return series.points.empty(); });
  return all;
}

std::vector<CurvePoint> downsample(std::span<const CurvePoint> points, std::size_t max_points) {
  if (points.size() <= max_points) return {points.begin(), points.end()};
  const std::span<const CurvePoint> inner = points.subspan(1, points.size() - 2);
  const std::size_t buckets = (max_points - 2) / 2;
  std::vector<CurvePoint> kept = {points.front()};
  for (std::size_t i = 0; i < buckets; ++i) {
    const std::size_t begin = i * inner.size() / buckets;
    const auto [low, high] = std::ranges::minmax_element(
        inner.subspan(begin, (i + 1) * inner.size() / buckets - begin), {},
        [](const CurvePoint& point) { return std::isnan(point.value) ? HUGE_VAL : point.value; });
    kept.push_back(*std::min(low, high));
    kept.push_back(*std::max(low, high));
  }
  kept.push_back(points.back());
  return kept;
}

std::string panel_title(std::string_view metric) {
  for (const std::string_view prefix : {"val", "valid", "validation", "train", "training", "test", "eval"}) {
    if (metric.size() > prefix.size() + 1 && metric.starts_with(prefix) &&
        metric.find_first_of("_/-. ") == prefix.size())
      return std::string(metric.substr(prefix.size() + 1));
  }
  return std::string(metric);
}

double Panel::x_position(std::int64_t epoch) const {
  if (first_epoch == last_epoch) return 0.5;
  return static_cast<double>(epoch - first_epoch) / static_cast<double>(last_epoch - first_epoch);
}

std::vector<double> ticks_between(double low, double high, double min_step) {
  const double rough = std::max(high / 6 - low / 6, min_step);
  const double power = std::pow(10, std::floor(std::log10(rough)));
  const double step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
  std::vector<double> ticks;
  for (int i = 0; i < 8; ++i) {
    if (const double tick = (std::ceil(low / step) + i) * step; tick <= high) ticks.push_back(tick);
  }
  return ticks;
}

Panel make_panel(std::string title, std::vector<Series> series) {
  Panel panel{std::move(title)};
  for (Series& each : series) add_to_panel(panel, std::move(each));
  widen_if_flat(panel);
  return panel;
}

std::vector<Panel> group_into_panels(std::vector<Series> series, std::string_view main_series) {
  std::vector<Panel> panels;
  for (Series& each : series) {
    if (std::ranges::none_of(each.points, [](const CurvePoint& point) { return std::isfinite(point.value); }))
      continue;
    const std::string title = panel_title(each.name);
    const auto panel = std::ranges::find_if(panels, [&](const Panel& p) {
      return p.title == title && p.series[0].is_by_step == each.is_by_step &&
             p.series.size() < Panel::kMaxSeries;
    });
    add_to_panel(panel == panels.end() ? panels.emplace_back(Panel{title}) : *panel, std::move(each));
  }
  for (Panel& panel : panels) {
    if (panel.series.size() == 1) panel.title = panel.series[0].name;
    panel.title += describe_first_gap(panel);
    widen_if_flat(panel);
  }
  std::stable_partition(panels.begin(), panels.end(), [&](const Panel& panel) {
    return std::ranges::count(panel.series, main_series, &Series::name) > 0;
  });
  return panels;
}

}  // namespace sweep
