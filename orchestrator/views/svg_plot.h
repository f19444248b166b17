#pragma once

#include <cstdio>

#include "orchestrator/views/curves.h"

namespace sweep {

// Writes a standalone SVG file with a heading, lines of details, and up to 12 panels.
void write_svg_plots(const std::string& heading, const std::vector<std::string>& details,
                     const std::vector<Panel>& panels, std::FILE* out);

}  // namespace sweep
