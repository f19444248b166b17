#include "orchestrator/ingest/printed_duration.h"

#include <re2/re2.h>

#include <cmath>
#include <string>

#include "orchestrator/base/text.h"

namespace sweep {
namespace {

Seconds seconds_in(const std::string& unit) {
  if (unit == "ms" || unit.starts_with("milli") || unit.starts_with("msec")) return 1e-3;
  return unit[0] == 'h' ? 3600 : unit[0] == 'm' ? 60 : 1;
}

}  // namespace

std::optional<Seconds> read_printed_duration(std::string_view text) {
  static const RE2 kClock(R"((?:(\d{1,3}):)?(\d{1,2}):(\d\d(?:\.\d+)?)(?:$|[^\d:]))");
  static const RE2 kPart(
      R"((?i)(\d+\.?\d*) ?(milliseconds?|msecs?|ms|hours?|hrs?|h|minutes?|mins?|m|seconds?|secs?|s)(\b|\d))");
  static const RE2 kBare(R"(((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?:$|[\s)\]|;]|[,.](?:$|\D)))");
  static const RE2 kRate(R"(/(?:it|step|batch|sample|img|image))");
  const auto number = [](const std::string& digits) { return parse_real(digits).value_or(0); };

  re2::StringPiece unread(text.data(), text.size());
  if (std::string hours, minutes, seconds; RE2::Consume(&unread, kClock, &hours, &minutes, &seconds))
    return 3600 * number(hours) + 60 * number(minutes) + number(seconds);

  std::optional<Seconds> total;
  Seconds previous_unit = INFINITY;
  for (std::string amount, unit, next; RE2::Consume(&unread, kPart, &amount, &unit, &next);) {
    const Seconds size = seconds_in(lowercase(unit));
    if (size >= previous_unit) break;
    previous_unit = size;
    total = total.value_or(0) + number(amount) * size;
    unread = {unread.data() - next.size(), unread.size() + next.size()};
    if (RE2::Consume(&unread, kRate)) return std::nullopt;
    if (unread.starts_with(" ")) unread.remove_prefix(1);
  }
  if (std::string amount; !total && RE2::Consume(&unread, kBare, &amount)) return number(amount);
  return total;
}

}  // namespace sweep
