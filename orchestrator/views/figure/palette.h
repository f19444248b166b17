#pragma once

#include "orchestrator/views/figure/canvas.h"

namespace sweep {

inline constexpr std::uint32_t kGrey = 0x8793a3;

// Colour-blind readers can tell these apart, and their dashes differ for print in black and white.
Pen pen_of_series(std::size_t index);

// From dark for a `quality` of 0 to light for 1, with a lightness that rises steadily.
std::uint32_t heat_colour(double quality);

}  // namespace sweep
