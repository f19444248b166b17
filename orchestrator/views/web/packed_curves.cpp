#include "orchestrator/views/web/packed_curves.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "orchestrator/model/statistics.h"

namespace sweep {
namespace {

constexpr std::size_t kMostMetricsOnPage = 64;
constexpr std::size_t kDotsOnPage = 1'000'000;
constexpr std::size_t kFewestDots = 6;
constexpr std::size_t kMostDotsOfSeries = 1000;

void append_figure(std::string& json, double value, int digits) {
  if (!std::isfinite(value)) {
    json += "null";
    return;
  }
  std::array<char, 32> text{};
  json.append(
      text.data(),
      std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::general, digits).ptr);
}

// Enough for a line's shape, however little it moves.
int digits_for(const std::vector<CurvePoint>& dots) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const CurvePoint& dot : dots)
    std::tie(low, high) = std::pair(std::fmin(low, dot.value), std::fmax(high, dot.value));
  return static_cast<int>(
      std::fmax(5, std::fmin(12, 3 + std::ceil(std::log10(std::abs(high) / (high - low))))));
}

void append_dots(std::string& json, const std::vector<CurvePoint>& dots, bool is_thinned) {
  const int digits = digits_for(dots);
  json += '[';
  for (const CurvePoint& dot : dots) {
    json += &dot == &dots.front() ? '[' : ',';
    append_figure(json, dot.value,
                  &dot == &dots.back() ? std::max(digits, 9) : digits);  // the table shows it
  }
  if (dots.back().epoch != std::ssize(dots)) {
    json += "],";
    for (const CurvePoint& dot : dots)
      json.append(1, &dot == &dots.front() ? '[' : ',').append(fmt::format_int(dot.epoch).c_str());
  }
  json += is_thinned ? "],true]" : "]]";
}

}  // namespace

CurvePacker::CurvePacker(const SweepReader& reader, const std::optional<std::string>& main_metric,
                         std::size_t trials) {
  std::vector<std::string> names = reader.metric_names();
  if (main_metric) {
    std::erase(names, *main_metric);
    names.insert(names.begin(), *main_metric);
  }
  const auto& objective = reader.sweep().objective;
  for (const std::string& name : std::span(names).first(std::min(names.size(), kMostMetricsOnPage))) {
    const Goal goal = objective && objective->name == name ? objective->goal : guess_goal(name);
    metric_numbers_[name] = described_.size();
    described_.emplace_back(Fields{{"name", name}, {"panel", panel_title(name)}, {"goal", name_of(goal)}});
  }
  metrics_left_out_ = std::ssize(names) - std::ssize(described_);
  constexpr std::size_t kUsualCosts = 3;
  dots_per_series_ = std::max(kFewestDots, kDotsOnPage / (described_.size() + kUsualCosts) / (trials + 1));
}

PackedCurves CurvePacker::pack(const Timeline& timeline, bool is_notable) {
  PackedCurves packed{"{"};
  const auto add = [&](std::size_t number, const Series& series) {
    const std::size_t most = std::min(kMostDotsOfSeries, dots_per_series_ * (is_notable    ? 20
                                                                             : number == 0 ? 3
                                                                                           : 1));
    packed.json += fmt::format("{}\"{}\":", packed.json.size() > 1 ? "," : "", number);
    append_dots(packed.json, thinned(series.dots, most), series.dots.size() > most);
  };
  for (const Series& series : metric_series(timeline)) {
    if (const auto known = metric_numbers_.find(series.name); known != metric_numbers_.end())
      add(known->second, series);
  }
  for (const Series& series : cost_series(timeline)) {
    const auto [entry, is_new] = cost_numbers_.emplace(series.name, described_.size());
    if (is_new) described_.emplace_back(Fields{{"name", series.name}, {"panel", series.name}});
    add(entry->second, series);
    if (series.name != kEpochTimeSeries) continue;
    std::vector<double> times(series.dots.size());
    std::ranges::transform(series.dots, times.begin(), &CurvePoint::value);
    packed.typical_epoch = median(times);
  }
  packed.json += '}';
  return packed;
}

}  // namespace sweep
