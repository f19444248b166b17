#include "orchestrator/ingest/keras_line.h"

#include <re2/re2.h>

#include <cmath>

#include "orchestrator/base/text.h"

namespace sweep {
namespace {

// Keras prints an epoch's time in whole seconds. For a short epoch, steps times the step time is more
// precise.
Seconds printed_time(double whole_seconds, std::int64_t steps, const std::string& rest) {
  static const RE2 kStepTime(R"((\d+)(s|ms|us)/(?:step|sample))");
  double amount = 0;
  std::string unit;
  if (!RE2::PartialMatch(rest, kStepTime, &amount, &unit)) return whole_seconds;
  const Seconds by_steps = static_cast<double>(steps) * amount *
                           (unit == "s"    ? 1
                            : unit == "ms" ? 1e-3
                                           : 1e-6);
  return steps > 0 && whole_seconds < 20 && std::abs(by_steps - whole_seconds) < 1 ? by_steps : whole_seconds;
}

}  // namespace

std::optional<KerasFrame> read_keras_frame(std::string_view line) {
  // Matches the step counter, the bar, the time (elapsed, or remaining in an unfinished frame), and the rest.
  static const RE2 kFrame(
      R"(\s*(?:(\d+)/(\d+|Unknown) )?(?:\[[=>.]+\] |\x{2501}+ )?(?:- )?(?:(\d+)s|ETA: \S+|\d+(?::\d\d)+)((?: \d+[mu]?s/s\w+)?(?: - .*)?)\s*)");
  static const RE2 kMetric(R"( - ([^\s:][^:]*): +(\S+))");
  // The first search is only for speed: a search that starts with a space stops at every word.
  const bool has_dash =
      line.find("- ") != std::string_view::npos && line.find(" - ") != std::string_view::npos;
  if (!has_dash && line.find("/step") == std::string_view::npos) return std::nullopt;
  // Log messages have dashes too, so first match without capture groups, which is much faster.
  if (!RE2::FullMatch({line.data(), line.size()}, kFrame)) return std::nullopt;
  std::string step;
  std::string steps;
  std::string seconds;
  std::string rest;
  if (!RE2::FullMatch({line.data(), line.size()}, kFrame, &step, &steps, &seconds, &rest))
    return std::nullopt;
  // A log message may begin with a date and a time, as in "04/05 12:30:45 - ".
  const bool has_bar = line.find("ETA: ") != std::string_view::npos ||
                       line.find("\u2501") != std::string_view::npos || steps == "Unknown";
  if (seconds.empty() && (step.empty() || !has_bar)) return std::nullopt;

  KerasFrame frame{.steps = parse_integer(steps).value_or(0), .is_full = step == steps && !seconds.empty()};
  if (!frame.is_full) return frame;
  frame.parsed.coarse_seconds = printed_time(parse_real(seconds).value_or(0), frame.steps, rest);
  re2::StringPiece unread(rest);
  for (std::string name, text; RE2::FindAndConsume(&unread, kMetric, &name, &text);) {
    if (const auto dash = name.rfind(" - "); dash != std::string::npos) name.erase(0, dash + 3);
    if (const auto value = parse_real(text)) set_metric(frame.parsed.metrics, {name, *value});
    frame.has_validation |= name.starts_with("val_");
  }
  return frame;
}

}  // namespace sweep
