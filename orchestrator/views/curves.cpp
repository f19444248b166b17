#include "orchestrator/views/curves.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

namespace sweep {
namespace {

struct Gauge {
  const char* name;
  Sensor sensor;
  bool is_rate;
  double unit;
};

constexpr std::array<Gauge, 4> kGauges = {{
    {"CPU (cores)", Sensor::kCpu, true, 1},
    {kMemorySeries, Sensor::kResident, false, 1 << 20},
    {"GPU use (%)", Sensor::kGpuUse, false, 0.01},
    {"GPU memory (MiB)", Sensor::kGpuMemory, false, 1 << 20},
}};

void add_to_panel(Panel& panel, Series series) {
  if (series.is_cost) panel.low = 0;
  for (const auto& [epoch, value] : series.dots) {
    panel.first_epoch = std::min(panel.first_epoch, epoch);
    panel.last_epoch = std::max(panel.last_epoch, epoch);
    if (!std::isfinite(value)) continue;
    panel.low = std::min(panel.low, value);
    panel.high = std::max(panel.high, value);
  }
  panel.series.push_back(std::move(series));
}

// A line that just ends would hide that training diverged.
std::string note_of_first_gap(const Panel& panel) {
  const CurvePoint* first = nullptr;
  for (const Series& series : panel.series) {
    const auto gap =
        std::ranges::find_if(series.dots, [](const CurvePoint& dot) { return !std::isfinite(dot.value); });
    if (gap != series.dots.end() && (first == nullptr || gap->epoch < first->epoch)) first = &*gap;
  }
  if (first == nullptr) return "";
  return fmt::format(" ({} at epoch {})", std::isnan(first->value) ? "NaN" : "infinite", first->epoch);
}

}  // namespace

std::vector<Series> metric_series(const Timeline& timeline) {
  std::vector<Series> all;
  std::unordered_map<std::string_view, std::size_t> index_of;
  for (const Epoch& epoch : timeline.epochs) {
    for (std::size_t index = 0; const auto& [name, value] : epoch.metrics) {
      // Epochs usually report the same metrics in the same order.
      if (index >= all.size() || all[index].name != name)
        index = index_of.emplace(name, all.size()).first->second;
      if (index == all.size()) all.push_back({name});
      all[index++].dots.push_back({epoch.number, value});
    }
  }
  return all;
}

std::vector<Series> cost_series(const Timeline& timeline) {
  std::vector<Series> all = {{.name = kEpochTimeSeries, .is_cost = true}};
  for (const Epoch& epoch : timeline.epochs) {
    if (std::isfinite(epoch.seconds)) all[0].dots.push_back({epoch.number, epoch.seconds});
  }
  for (const auto& [name, sensor, is_rate, unit] : kGauges) {
    Series& series = all.emplace_back(Series{.name = name, .is_cost = true});
    for (const UsageReport& usage : timeline.usage) {
      const double figure = is_rate ? usage.resources.per_second(sensor) : usage.resources[sensor];
      if (std::isfinite(figure)) series.dots.push_back({usage.last_epoch, figure / unit});
    }
  }
  std::erase_if(all, [](const Series& series) { return series.dots.empty(); });
  return all;
}

std::vector<CurvePoint> thinned(std::span<const CurvePoint> dots, std::size_t most) {
  if (dots.size() <= most) return {dots.begin(), dots.end()};
  const std::span<const CurvePoint> inner = dots.subspan(1, dots.size() - 2);
  const std::size_t stretches = (most - 2) / 2;
  std::vector<CurvePoint> kept = {dots.front()};
  for (std::size_t i = 0; i < stretches; ++i) {
    const std::size_t begin = i * inner.size() / stretches;
    const auto [low, high] = std::ranges::minmax_element(
        inner.subspan(begin, (i + 1) * inner.size() / stretches - begin), {},
        [](const CurvePoint& dot) { return std::isnan(dot.value) ? HUGE_VAL : dot.value; });
    kept.push_back(*std::min(low, high));
    kept.push_back(*std::max(low, high));
  }
  kept.push_back(dots.back());
  return kept;
}

std::string panel_title(std::string_view metric) {
  for (const std::string_view part : {"val", "valid", "validation", "train", "training", "test", "eval"}) {
    if (metric.size() > part.size() + 1 && metric.starts_with(part) &&
        metric.find_first_of("_/-. ") == part.size())
      return std::string(metric.substr(part.size() + 1));
  }
  return std::string(metric);
}

double Panel::across(std::int64_t epoch) const {
  if (first_epoch == last_epoch) return 0.5;
  return static_cast<double>(epoch - first_epoch) / static_cast<double>(last_epoch - first_epoch);
}

std::vector<Panel> panels_of(std::vector<Series> series, std::string_view foremost) {
  std::vector<Panel> panels;
  for (Series& each : series) {
    if (std::ranges::none_of(each.dots, [](const CurvePoint& dot) { return std::isfinite(dot.value); }))
      continue;
    const std::string title = panel_title(each.name);
    const auto panel = std::ranges::find_if(
        panels, [&](const Panel& p) { return p.title == title && p.series.size() < Panel::kMostSeries; });
    add_to_panel(panel == panels.end() ? panels.emplace_back(Panel{title}) : *panel, std::move(each));
  }
  for (Panel& panel : panels) {
    if (panel.series.size() == 1) panel.title = panel.series[0].name;
    panel.title += note_of_first_gap(panel);
    const double size = std::max(std::abs(panel.low), std::abs(panel.high));
    if (panel.high - panel.low > std::max(1e-9 * size, 1e-300)) continue;
    const double margin = size < 1e-200 ? 1 : size / 10;
    panel.is_flat = true;
    panel.low = std::max(panel.low - margin, std::numeric_limits<double>::lowest());
    panel.high = std::min(panel.high + margin, std::numeric_limits<double>::max());
  }
  std::stable_partition(panels.begin(), panels.end(), [&](const Panel& panel) {
    return std::ranges::count(panel.series, foremost, &Series::name) > 0;
  });
  return panels;
}

}  // namespace sweep
