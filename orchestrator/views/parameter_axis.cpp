#include "orchestrator/views/parameter_axis.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace sweep {
namespace {

constexpr std::size_t kMaxLabels = 7;

// It leaves a margin at each end, so that no dot lies on the other axis.
std::int64_t axis_position(double fraction) {
  return std::llround((0.07 + 0.86 * fraction) * ParameterAxis::kLength);
}

ParameterAxis evenly_spaced_axis(const std::vector<Value>& values, const std::vector<Value>& different) {
  ParameterAxis axis;
  std::map<std::string, std::int64_t> positions;
  const std::size_t label_interval = (different.size() + kMaxLabels - 1) / kMaxLabels;
  for (std::size_t i = 0; i < different.size(); ++i) {
    const std::int64_t position = axis_position(
        different.size() == 1 ? 0.5 : static_cast<double>(i) / static_cast<double>(different.size() - 1));
    positions[different[i].identity()] = position;
    const std::string text = different[i].argument();
    const bool is_long_number = different[i].is_number() && text.size() > 7;
    if (i % label_interval == 0)
      axis.ticks.push_back({position, is_long_number ? fmt::format("{:.3g}", different[i].real()) : text});
  }
  for (const Value& value : values) axis.positions.push_back(positions.at(value.identity()));
  return axis;
}

ParameterAxis scaled_axis(const std::vector<Value>& values, const std::vector<Value>& ascending) {
  const double low = ascending.front().real();
  const double high = ascending.back().real();
  const double median = ascending[ascending.size() / 2].real();
  ParameterAxis axis{.is_logarithmic = low > 0 && high > 10 * low && median < low + (high - low) / 4};
  // Halved, so that no difference overflows.
  const auto scaled = [&](double value) { return axis.is_logarithmic ? std::log10(value) : value / 2; };
  const auto position = [&](double value) {
    const double range = scaled(high) - scaled(low);
    return axis_position(range > 0 ? (scaled(value) - scaled(low)) / range : 0.5);
  };
  for (const Value& value : values) axis.positions.push_back(position(value.real()));
  for (const double tick :
       axis.is_logarithmic ? ticks_between(scaled(low), scaled(high), 1) : ticks_between(low, high, 0)) {
    const double value = axis.is_logarithmic ? std::pow(10, tick) : tick;
    axis.ticks.push_back({position(value), fmt::format("{:.6g}", value)});
  }
  return axis;
}

}  // namespace

ParameterAxis make_parameter_axis(const std::vector<Value>& values) {
  std::vector<Value> different;
  std::map<std::string, bool> is_seen;
  for (const Value& value : values) {
    if (!std::exchange(is_seen[value.identity()], true)) different.push_back(value);
  }
  const bool are_numbers = std::ranges::all_of(different, &Value::is_number);
  if (are_numbers) std::ranges::sort(different, {}, &Value::real);
  return are_numbers && different.size() > kMaxLabels ? scaled_axis(values, different)
                                                      : evenly_spaced_axis(values, different);
}

}  // namespace sweep
