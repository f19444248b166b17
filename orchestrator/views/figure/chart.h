#pragma once

// What a figure shows, with nothing of how it is laid out. Its texts may be any bytes.

#include <optional>

#include "orchestrator/views/figure/canvas.h"

namespace sweep {

struct ChartAxis {
  std::string title;
  std::vector<std::string> categories;  // if there are any, they lie at 0, 1, 2 and so on
  bool is_logarithmic = false;
  bool is_integer = false;
  bool starts_at_zero = false;
  std::optional<std::pair<double, double>> range;  // else that of the layers
};

struct Layer {
  enum class Mark { kLine, kDots, kLineAndDots, kTriangles, kBars };

  Mark mark = Mark::kLine;
  std::string label;             // for the legend; may be empty
  std::vector<Position> points;  // a value that is not finite leaves a gap. A bar has its length in x
  bool is_faint = false;         // grey, and behind the others
  std::vector<double> spreads;   // if set, a band of this size above and below each point
};

// A heat map's cell, at the categories `x` and `y`.
struct HeatCell {
  int x = 0;
  int y = 0;
  double value = 0;
  double quality = 0;  // from 0 for the worst to 1 for the best
};

struct Chart {
  std::string title;
  ChartAxis x;
  ChartAxis y;
  std::vector<Layer> layers;
  std::vector<HeatCell> cells;
};

struct Figure {
  static constexpr Position kColumnSize = {3.3 * 72, 2.5 * 72};  // it fits one column of a two-column paper

  std::string heading;               // drawn only if there are details
  std::vector<std::string> details;  // lines under the heading
  std::vector<Chart> charts;         // two to a row
  Position chart_size = kColumnSize;
};

void write_figure(const Figure& figure, ImageFormat format, std::FILE* out);

}  // namespace sweep
