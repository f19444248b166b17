#pragma once

#include "orchestrator/store/sweep_reader.h"
#include "orchestrator/views/figure/chart.h"

namespace sweep {

struct PlotRequest {
  std::string kind;               // one of `plot_kinds`
  std::optional<std::string> by;  // a metric other than the objective
  std::optional<Goal> goal;
  std::optional<std::string> where;
  std::optional<Seconds> time_limit;  // for `where`
  std::vector<std::string> axes;      // none or two: a heat map's parameters, or a front's figures
  bool is_logarithmic = false;
  bool with_pruned = false;
  bool with_infeasible = false;
};

struct SweepPlot {
  Figure figure;
  std::string caption;  // what is drawn and what is left out
};

std::vector<std::string> plot_kinds();

// Throws UsageError if there is nothing to draw.
SweepPlot plot_sweep(const SweepReader& reader, const PlotRequest& request);

}  // namespace sweep
