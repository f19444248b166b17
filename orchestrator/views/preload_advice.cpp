#include "orchestrator/views/preload_advice.h"

#include <fmt/format.h>

#include <utility>

#include "orchestrator/base/text.h"

namespace sweep {

std::optional<std::string> PreloadAdvice::add_completed(const Exit& exit) {
  constexpr Seconds kLeastWorthSaving = 0.5;
  constexpr double kLargeShare = 0.25;
  // The first trial also pays for a cold disk cache.
  if (++trials_ < 2 || modules_.empty()) return std::nullopt;
  if (exit.likely_startup < kLeastWorthSaving || exit.likely_startup < kLargeShare * exit.seconds)
    return std::nullopt;
  return fmt::format(
      "About {} of this trial's {} went on start-up. To pay for the imports once, add to the sweep file: "
      "preload: [{}]",
      format_duration(exit.likely_startup), format_duration(exit.seconds),
      join(std::exchange(modules_, {}), ", "));
}

}  // namespace sweep
