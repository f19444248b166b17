#pragma once

#include "orchestrator/views/figure/chart.h"

namespace sweep {

// Draws the chart within the box, with its title, legend and axes.
void paint_chart(const Chart& chart, const Box& box, Canvas& canvas);

// Makes the text printable, and if it is too wide, replaces its middle with an ellipsis.
std::string fitted_text(std::string_view text, double size, double width);

}  // namespace sweep
