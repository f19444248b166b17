#include "orchestrator/views/web/packed_curves.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "orchestrator/model/statistics.h"
#include "orchestrator/store/best_epoch.h"
#include "orchestrator/store/steps.h"

namespace sweep {
namespace {

constexpr std::size_t kMaxMetricsOnPage = 64;
constexpr std::size_t kMaxPointsOnPage = 1'000'000;
constexpr std::size_t kMinPointsPerSeries = 6;
constexpr std::size_t kMaxPointsPerSeries = 1000;

void append_number(std::string& json, double value, int digits) {
  if (!std::isfinite(value)) {
    json += "null";
    return;
  }
  std::array<char, 32> text{};
  json.append(
      text.data(),
      std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::general, digits).ptr);
}

// The significant digits needed to keep the curve's shape, however small its range.
int digits_for(const std::vector<CurvePoint>& points) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const CurvePoint& point : points)
    std::tie(low, high) = std::pair(std::fmin(low, point.value), std::fmax(high, point.value));
  return static_cast<int>(
      std::fmax(5, std::fmin(12, 3 + std::ceil(std::log10(std::abs(high) / (high - low))))));
}

void append_points(std::string& json, const std::vector<CurvePoint>& points, bool is_thinned) {
  const int digits = digits_for(points);
  json += '[';
  for (const CurvePoint& point : points) {
    json += &point == &points.front() ? '[' : ',';
    // The last value gets more digits, because the table shows it.
    append_number(json, point.value, &point == &points.back() ? std::max(digits, 9) : digits);
  }
  if (is_thinned || points.front().epoch != 1 || points.back().epoch != std::ssize(points)) {
    json += "],";
    for (const CurvePoint& point : points)
      json.append(1, &point == &points.front() ? '[' : ',').append(fmt::format_int(point.epoch).c_str());
  }
  json += is_thinned ? "],true]" : "]]";
}

// Appends the points after the first that a line needs to stay within `tolerance` (Douglas and Peucker).
void append_corners(std::string& json, std::span<const CurvePoint> points, double tolerance) {
  const CurvePoint& first = points.front();
  const CurvePoint& last = points.back();
  const auto error_of = [&](const CurvePoint& point) {
    const double fraction =
        static_cast<double>(point.epoch - first.epoch) / static_cast<double>(last.epoch - first.epoch);
    return std::abs(std::lerp(first.value, last.value, fraction) - point.value);
  };
  const auto worst = std::ranges::max_element(points, {}, error_of);
  if (const auto index = static_cast<std::size_t>(worst - points.begin()); error_of(*worst) > tolerance) {
    append_corners(json, points.first(index + 1), tolerance);
    return append_corners(json, points.subspan(index), tolerance);
  }
  json += fmt::format(",[{},{:.4g}]", last.epoch, last.value);
}

void append_times(std::string& json, const char* axis, const std::vector<CurvePoint>& elapsed) {
  if (elapsed.size() < 2 || !(elapsed.back().value > 0) || !std::isfinite(elapsed.back().value)) return;
  json += fmt::format(R"({}"{}":[[{},{:.4g}])", json.size() > 1 ? "," : "", axis, elapsed.front().epoch,
                      elapsed.front().value);
  append_corners(json, elapsed, elapsed.back().value / 100);
  json += ']';
}

}  // namespace

CurvePacker::CurvePacker(const SweepReader& reader, const std::optional<std::string>& main_metric,
                         std::size_t trials)
    : reader_(reader), shows_best_(scores_by_best_epoch(reader)), is_large_(trials > 500) {
  std::vector<std::string> names = reader.metric_names();
  if (main_metric) {
    std::erase(names, *main_metric);
    names.insert(names.begin(), *main_metric);
  }
  const std::vector<Criterion> objectives = reader.sweep().objectives();
  // A metric has one axis in all the trials. The first few decide it.
  constexpr std::int64_t kTrialsThatChooseAxes = 20;
  for (std::int64_t trial = 0; trial < kTrialsThatChooseAxes; ++trial)
    by_step_.merge(names_shown_by_step(reader, trial));
  for (const std::string& name : std::span(names).first(std::min(names.size(), kMaxMetricsOnPage))) {
    const auto objective = std::ranges::find(objectives, name, &Criterion::name);
    const Goal goal = objective != objectives.end() ? objective->goal : guess_goal(name);
    metric_numbers_[name] = series_.size();
    series_.emplace_back(Fields{{"name", name},
                                {"panel", panel_title(name)},
                                {"goal", name_of(goal)},
                                {"axis", by_step_.contains(name) ? "step" : "epoch"}});
  }
  metrics_left_out_ = std::ssize(names) - std::ssize(series_);
  constexpr std::size_t kTypicalCostSeries = 3;
  points_per_series_ =
      std::max(kMinPointsPerSeries, kMaxPointsOnPage / (series_.size() + kTypicalCostSeries) / (trials + 1));
}

Value CurvePacker::describe_best_epoch(std::int64_t trial) const {
  const BestEpoch best = best_epoch(reader_, trial);
  std::vector<Value> values(metric_numbers_.size());
  for (const auto& [name, value] : metrics_at(reader_, trial, best)) {
    if (const auto known = metric_numbers_.find(name); known != metric_numbers_.end())
      values[known->second] = value;
  }
  return Fields{{"epoch", best.epoch}, {"step", best.step}, {"values", std::move(values)}};
}

std::string CurvePacker::describe_times(const Timeline& timeline, bool is_notable) const {
  std::string json = "{";
  std::vector<CurvePoint> elapsed = {{0, 0}};
  for (const Epoch& epoch : timeline.epochs) {
    const Seconds seconds =
        std::isfinite(epoch.seconds) ? epoch.seconds * static_cast<double>(epoch.count) : 0;
    if (epoch.number > elapsed.back().epoch)
      elapsed.push_back({epoch.number, elapsed.back().value + seconds});
  }
  append_times(json, "epoch", elapsed);
  if (!by_step_.empty())
    append_times(json, "step",
                 sample_step_times(reader_, *timeline.trial, by_step_, is_large_ && !is_notable ? 4 : 40));
  return json + '}';
}

PackedCurves CurvePacker::pack(const Timeline& timeline, bool is_notable) {
  PackedCurves packed{"{"};
  if (shows_best_ && timeline.trial) packed.best = describe_best_epoch(*timeline.trial);
  if (timeline.trial) {
    packed.times = describe_times(timeline, is_notable);
    packed.sources = latest_sources(reader_, *timeline.trial,
                                    std::ssize(metric_numbers_) * (is_large_ && !is_notable ? 1 : 100));
  }
  const auto max_points_of = [&](std::size_t number) {
    return std::min(kMaxPointsPerSeries, points_per_series_ * (is_notable ? 20 : number == 0 ? 3 : 1));
  };
  std::set<std::size_t> added;
  const auto add = [&](std::size_t number, const Series& series, bool is_thinned = false) {
    if (series.points.empty() || !added.insert(number).second) return;
    const std::size_t max_points = max_points_of(number);
    packed.json += fmt::format("{}\"{}\":", packed.json.size() > 1 ? "," : "", number);
    append_points(packed.json, downsample(series.points, max_points),
                  is_thinned || series.points.size() > max_points);
  };
  for (const std::string& name : by_step_) {
    const auto known = metric_numbers_.find(name);
    if (known == metric_numbers_.end()) continue;
    StepCurve curve = load_step_curve(reader_, timeline.trial.value(), name, max_points_of(known->second));
    add(known->second, {name, std::move(curve.points)}, curve.is_thinned);
  }
  for (const Series& series : metric_series(timeline)) {
    if (const auto known = metric_numbers_.find(series.name); known != metric_numbers_.end())
      add(known->second, series);
  }
  for (const Series& series : cost_series(timeline)) {
    const auto [entry, is_new] =
        cost_numbers_.emplace(std::pair(series.name, series.is_by_step), series_.size());
    if (is_new)
      series_.emplace_back(Fields{
          {"name", series.name}, {"panel", series.name}, {"axis", series.is_by_step ? "step" : "epoch"}});
    add(entry->second, series);
    if (series.name != kEpochTimeSeries) continue;
    std::vector<double> times(series.points.size());
    std::ranges::transform(series.points, times.begin(), &CurvePoint::value);
    packed.median_epoch = median(times);
  }
  packed.json += '}';
  return packed;
}

}  // namespace sweep
