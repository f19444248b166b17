#pragma once

#include <cstdio>

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

enum class PlotKind {
  kOverview,   // all the others
  kHistory,    // each trial's result, in order, and the best so far
  kCurves,     // the metric by epoch or step, with the leaders in colour
  kParameters  // the result against each parameter that varies
};

struct PlotRequest {
  PlotKind kind = PlotKind::kOverview;
  std::optional<std::string> by;  // a metric other than the objective
  std::optional<std::string> where;
  std::optional<Seconds> time_limit;  // for `where`
};

// Draws the trials that `top` would rank, as SVG. Throws UsageError if there is nothing to draw.
void write_sweep_svg(const SweepReader& reader, const PlotRequest& request, std::FILE* out);

}  // namespace sweep
