#pragma once

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// Whether trials are scored by their best epoch, so that their other metrics should be shown at that epoch
// too.
bool scores_by_best_epoch(const SweepReader& reader);

// The first epoch at which the objective had its best finite value, or null.
Value best_epoch(const SweepReader& reader, std::int64_t trial);

// A metric's value at an epoch. If that epoch lacks it, it is the latest value before, or else the first one
// after. It is null if `epoch` is.
Value metric_at(const SweepReader& reader, std::int64_t trial, const std::string& metric, const Value& epoch);

// The same for each metric that the trial reported.
Fields metrics_at(const SweepReader& reader, std::int64_t trial, const Value& epoch);

}  // namespace sweep
