#include "orchestrator/ingest/line_timestamps.h"

#include <re2/re2.h>

#include <chrono>
#include <cmath>
#include <string>
#include <utility>

namespace sweep {

std::optional<LineTimestamps::Stamp> LineTimestamps::read(std::string_view line) {
  static const RE2 kStamp(
      R"([\[( ]{0,2}(?:[A-Z]+[\]:| -]{1,3}\[?)?(?:(?:(\d{4})[-/])?(\d\d)[-/](\d\d)[ T_])?(\d\d):(\d\d):(\d\d)(?:[.,](\d{1,9}))?\b)");
  constexpr Seconds kDay = 86'400;
  std::string year;
  std::string month;
  std::string day;
  int hours = 0;
  int minutes = 0;
  int seconds = 0;
  std::string fraction;
  re2::StringPiece unread(line.data(), line.size());
  if (!RE2::Consume(&unread, kStamp, &year, &month, &day, &hours, &minutes, &seconds, &fraction))
    return std::nullopt;

  const Seconds resolution = std::pow(10.0, -static_cast<double>(fraction.size()));
  Seconds printed = 3600.0 * hours + 60.0 * minutes + seconds + parse_real(fraction).value_or(0) * resolution;
  const bool has_date = !month.empty();
  if (has_date) {
    // Without a year, any common one will do.
    const std::chrono::year_month_day date{std::chrono::year(year.empty() ? 2001 : std::stoi(year)),
                                           std::chrono::month(static_cast<unsigned>(std::stoi(month))),
                                           std::chrono::day(static_cast<unsigned>(std::stoi(day)))};
    if (!date.ok()) return std::nullopt;
    printed += kDay * static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
  }
  const bool is_comparable = std::exchange(previous_has_date_, has_date) == has_date;
  const auto previous = std::exchange(previous_, printed);
  if (!previous) return Stamp{0, resolution};
  Seconds step = printed - *previous;
  if (!has_date || !is_comparable) step = std::fmod(std::fmod(step, kDay) + 1.5 * kDay, kDay) - kDay / 2;
  // The same offset is kept, so that a line that is slightly out of order shifts no later one.
  elapsed_ += step;
  return step < 0 ? std::nullopt : std::optional(Stamp{elapsed_, resolution});
}

}  // namespace sweep
