#pragma once

#include <optional>
#include <vector>

#include "orchestrator/model/events.h"

namespace sweep {

// How a line of text printed a figure that the sweep file names.
struct PrintedFigure {
  std::string name;
  std::string unit;   // or empty
  std::string label;  // its last two words; only for a figure other than the first objective
};

// The values found in one line of a trial's output, or in one call or one row of a file.
struct ParsedLine {
  std::optional<double> epoch;            // as printed: it may count from zero, or be a fraction
  std::optional<Seconds> seconds;         // the epoch's exact duration, if the trial reports it
  std::optional<Seconds> coarse_seconds;  // a rounded duration, used only when our own clock is wrong
  bool has_step = false;                  // the line is about one step, not a whole epoch
  std::vector<Metric> metrics;
  bool may_be_total_time = false;  // `coarse_seconds` is called "elapsed" or "total"
  std::optional<std::int64_t> step;
  bool is_epoch_counted = false;  // the output names no epochs, and `epoch` is our own count
  std::size_t run = 0;            // identifies a library's run. Another run may use the same steps again
  std::vector<PrintedFigure> named_figures;
};

// Returns nothing for a number that cannot be a step.
inline std::optional<std::int64_t> as_step(double number) {
  constexpr double kMaxStep = 1e15;
  return number >= 0 && number <= kMaxStep ? std::optional(static_cast<std::int64_t>(number)) : std::nullopt;
}

}  // namespace sweep
