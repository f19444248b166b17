#pragma once

#include "orchestrator/store/sweep_reader.h"
#include "orchestrator/views/curves.h"
#include "orchestrator/views/figure/chart.h"

namespace sweep {

Chart chart_of(const Panel& panel);

// "lr=0.00123, units=64".
std::string legend_text(const Fields& settings);

// The curve of one metric, by epoch or by step. It has no points if the trial never reported the metric.
Series load_curve(const SweepReader& reader, std::int64_t trial, const std::string& metric);

}  // namespace sweep
