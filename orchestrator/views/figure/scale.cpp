#include "orchestrator/views/figure/scale.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "orchestrator/base/units.h"

namespace sweep {
namespace {

std::vector<double> round_values_between(double low, double high, int count, double min_step) {
  const double rough = std::max(high / count - low / count, min_step);
  const double power = std::pow(10, std::floor(std::log10(rough)));
  const double step = power * (rough > 7 * power ? 10 : rough > 3 * power ? 5 : rough > 1.4 * power ? 2 : 1);
  std::vector<double> values;
  for (int i = 0; i <= 2 * count; ++i) {
    if (const double value = (std::ceil(low / step) + i) * step; value <= high) values.push_back(value);
  }
  return values;
}

// The shortest form that is exact enough for a tick: "0.001", "2e6", "1e-5".
std::string short_number(double value) {
  std::string text = fmt::format("{:.6g}", value);
  if (std::abs(parse_real(text).value_or(value) - value) > 1e-12 * std::abs(value))
    text = fmt::format("{:.12g}", value);
  const std::size_t mark = text.find('e');
  return mark == std::string::npos
             ? text
             : text.substr(0, mark + 1) + std::to_string(std::stoi(text.substr(mark + 1)));
}

// Evenly spaced values get the same number of decimals, as in 0.90, 0.95, 1.00.
std::vector<Scale::Tick> labelled(const std::vector<double>& values, bool is_even) {
  const double step = is_even && values.size() > 1 ? values[1] - values[0] : NAN;
  const bool is_plain = step > 0.9e-4 && std::max(-values.front(), values.back()) < 1e6;
  const int decimals = is_plain ? static_cast<int>(std::max(0.0, -std::floor(std::log10(step) + 1e-6))) : 0;
  std::vector<Scale::Tick> ticks;
  for (const double value : values)
    ticks.push_back(
        {value, is_plain ? fmt::format("{:.{}f}", value + 0.0, decimals) : short_number(value + 0.0)});
  return ticks;
}

}  // namespace

Scale::Scale(const ChartAxis& axis, const std::vector<double>& values) : axis_(axis) {
  if (!axis.categories.empty()) {
    low_ = transformed(-0.5);
    high_ = transformed(static_cast<double>(axis.categories.size()) - 0.5);
    return;
  }
  const bool has_zero = axis.starts_at_zero && !axis.is_logarithmic;
  low_ = has_zero ? 0 : HUGE_VAL;
  high_ = has_zero ? 0 : -HUGE_VAL;
  for (const double value : axis.range ? std::vector{axis.range->first, axis.range->second} : values) {
    if (!std::isfinite(transformed(value))) continue;
    low_ = std::min(low_, transformed(value));
    high_ = std::max(high_, transformed(value));
  }
  if (low_ > high_) low_ = high_ = 0;
  const double size = std::max(-low_, high_);
  const bool is_flat = high_ - low_ <= std::max(1e-9 * size, 1e-300);
  const double margin = !is_flat ? (high_ - low_) / 25 : size < 1e-200 || axis.is_integer ? 0.25 : size / 10;
  if (!has_zero || low_ < 0) low_ -= margin;
  high_ += margin;
}

double Scale::transformed(double value) const {
  return axis_.is_logarithmic ? std::log10(value) : value / 4;
}

double Scale::fraction(double value) const {
  constexpr double kFarOutside = 100;  // Cairo's coordinates have 24 bits
  if (!std::isfinite(transformed(value))) return NAN;
  return std::clamp((transformed(value) - low_) / (high_ - low_), -kFarOutside, kFarOutside);
}

std::vector<Scale::Tick> Scale::ticks(int count) const {
  std::vector<Tick> ticks;
  for (const std::string& category : axis_.categories)
    ticks.push_back({static_cast<double>(ticks.size()), category});
  if (!ticks.empty()) return ticks;
  if (axis_.is_logarithmic) return labelled(logarithmic_ticks(count), false);
  constexpr double kMax = std::numeric_limits<double>::max();
  return labelled(round_values_between(std::max(4 * low_, -kMax), std::min(4 * high_, kMax), count,
                                       axis_.is_integer ? 1 : 0),
                  true);
}

std::vector<double> Scale::logarithmic_ticks(int count) const {
  const double decades = high_ - low_;
  if (decades < 1) return round_values_between(std::pow(10, low_), std::pow(10, high_), count, 0);
  const int stride = static_cast<int>(std::ceil(decades / (count + 1)));
  const std::vector<double> digits = 3 * decades <= count + 1 ? std::vector{1.0, 2.0, 5.0}
                                     : decades < 2.5          ? std::vector{1.0, 3.0}
                                                              : std::vector{1.0};
  std::vector<double> values;
  for (int power = static_cast<int>(std::floor(low_)); power <= high_; ++power) {
    for (const double digit : digits) {
      const double value = digit * std::pow(10, power);
      if (power % stride == 0 && fraction(value) >= 0 && fraction(value) <= 1) values.push_back(value);
    }
  }
  return values;
}

bool suits_log_scale(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  std::ranges::sort(values);
  return !values.empty() && values.front() > 0 && values.back() > 30 * values.front() &&
         values[values.size() / 2] < values.back() / 5;
}

}  // namespace sweep
