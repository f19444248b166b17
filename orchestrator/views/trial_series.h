#pragma once

#include "orchestrator/store/sweep_reader.h"
#include "orchestrator/views/curves.h"

namespace sweep {

// A series for each of a stored trial's metrics: by step where that shows more, and otherwise by epoch.
std::vector<Series> trial_metric_series(const SweepReader& reader, const Timeline& timeline);

}  // namespace sweep
