#include "orchestrator/views/preload_advice.h"

#include <fmt/format.h>

#include <utility>

#include "orchestrator/base/text.h"

namespace sweep {

std::optional<std::string> PreloadAdvice::add_completed(const Exit& exit) {
  constexpr Seconds kMinStartup = 0.5;
  constexpr double kMinStartupShare = 0.25;
  // The first trial also pays for a cold disk cache.
  if (++trials_ < 2 || modules_.empty()) return std::nullopt;
  if (exit.likely_startup < kMinStartup || exit.likely_startup < kMinStartupShare * exit.seconds)
    return std::nullopt;
  return fmt::format(
      "About {} of this trial's {} was start-up. To run the imports only once, add to the sweep file: "
      "preload: [{}]",
      format_duration(exit.likely_startup), format_duration(exit.seconds),
      join(std::exchange(modules_, {}), ", "));
}

}  // namespace sweep
