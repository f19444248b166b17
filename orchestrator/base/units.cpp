#include "orchestrator/base/units.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <map>

#include "orchestrator/base/text.h"

namespace sweep {
namespace {

using UnitTable = std::map<std::string, double>;

std::string_view without_plus(std::string_view text) {
  return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
}

// Removes one quantity such as "1.5 h" from the front of `text`, and returns it in the table's base unit.
std::optional<double> take_quantity(std::string_view& text, const UnitTable& units) {
  constexpr std::string_view kNumeric = "0123456789.";
  const std::string_view number = text.substr(0, text.find_first_not_of(kNumeric));
  text.remove_prefix(number.size());
  const std::string_view unit = text.substr(0, text.find_first_of(kNumeric));
  text.remove_prefix(unit.size());
  const auto amount = parse_real(number);
  const auto factor = units.find(lowercase(trim(unit)));
  if (!amount || factor == units.end()) return std::nullopt;
  return *amount * factor->second;
}

}  // namespace

std::optional<std::int64_t> parse_integer(std::string_view text) {
  text = without_plus(text);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<double> parse_real(std::string_view text) {
  text = without_plus(text);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return std::nullopt;
  // from_chars does not tell overflow from underflow, but strtod returns infinity or zero.
  if (error == std::errc::result_out_of_range) return std::strtod(std::string(text).c_str(), nullptr);
  return value;
}

std::optional<Seconds> parse_duration(std::string_view text) {
  static const UnitTable kUnits = {{"ms", 1e-3},    {"s", 1},     {"sec", 1},     {"second", 1},
                                   {"seconds", 1},  {"m", 60},    {"min", 60},    {"minute", 60},
                                   {"minutes", 60}, {"h", 3600},  {"hr", 3600},   {"hour", 3600},
                                   {"hours", 3600}, {"d", 86400}, {"day", 86400}, {"days", 86400}};
  constexpr Seconds kMaxDuration = 1e9;
  text = trim(text);
  std::optional<Seconds> total = parse_real(text);
  if (!total && !text.empty()) {
    for (total = 0; !text.empty();) {
      const auto part = take_quantity(text, kUnits);
      if (!part) return std::nullopt;
      *total += *part;
    }
  }
  return total && *total >= 0 && *total <= kMaxDuration ? total : std::nullopt;
}

std::optional<std::int64_t> parse_size(std::string_view text) {
  static const UnitTable kUnits = {{"b", 1},       {"kb", 1e3},     {"mb", 1e6},     {"gb", 1e9},
                                   {"tb", 1e12},   {"k", 0x1p10},   {"m", 0x1p20},   {"g", 0x1p30},
                                   {"t", 0x1p40},  {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30},
                                   {"tib", 0x1p40}};
  text = trim(text);
  const auto bytes = take_quantity(text, kUnits);
  if (!bytes || !text.empty() || *bytes > 0x1p60) return std::nullopt;
  return std::llround(*bytes);
}

std::string format_count(std::int64_t count) {
  return fmt::format("{}", fmt::group_digits(count));
}

std::string format_number(double value) {
  if (std::isnan(value)) return "NaN";
  const bool is_whole = std::abs(value) < 1e15 && value == std::floor(value);
  return is_whole ? fmt::format("{:.0f}", value) : fmt::format("{:.6g}", value);
}

std::string format_duration(Seconds seconds) {
  if (seconds > 0 && seconds < 0.00995) return fmt::format("{:.1f}ms", seconds * 1e3);
  if (seconds < 0.0995) return fmt::format("{:.0f}ms", seconds * 1e3);
  if (seconds < 9.995) return fmt::format("{:.2f}s", seconds);
  if (seconds < 59.5) return fmt::format("{:.0f}s", seconds);
  constexpr Seconds kYear = 365 * 86400.0;
  if (seconds >= 2 * kYear) return fmt::format("{:.3g} years", seconds / kYear);
  const auto whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{}m{:02}s", whole / 60, whole % 60);
  if (whole < 86400) return fmt::format("{}h{:02}m", whole / 3600, whole / 60 % 60);
  return fmt::format("{}d{:02}h", whole / 86400, whole / 3600 % 24);
}

std::string format_size(std::int64_t bytes) {
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB"};
  if (bytes < 1024) return fmt::format("{} B", bytes);
  double amount = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; amount >= 999.5 && unit + 1 < kUnits.size(); ++unit) amount /= 1024;
  return fmt::format("{:.3g} {}", amount, kUnits[unit]);
}

std::string utc_timestamp() {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  tm utc{};
  ::gmtime_r(&now.tv_sec, &utc);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", utc.tm_year + 1900, utc.tm_mon + 1,
                     utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec, now.tv_nsec / 1'000'000);
}

Seconds thread_cpu_seconds() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<Seconds>(time.tv_sec) + static_cast<Seconds>(time.tv_nsec) * 1e-9;
}

Seconds monotonic_seconds() {
  timespec now{};
  ::clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<Seconds>(now.tv_sec) + static_cast<Seconds>(now.tv_nsec) * 1e-9;
}

}  // namespace sweep
