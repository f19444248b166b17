#pragma once

#include "orchestrator/views/curves.h"

namespace sweep {

class Terminal;

// Line plots in Braille dots, or in ASCII where the locale is not UTF-8; side by side if there is room.
std::string draw_text_plots(const std::vector<Panel>& panels, const Terminal& terminal);

}  // namespace sweep
