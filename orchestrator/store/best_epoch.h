#pragma once

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// Whether trials are scored by their best epoch, so that their other metrics should be shown at that epoch
// too.
bool scores_by_best_epoch(const SweepReader& reader);

// Where a trial's objective first had its best finite value.
struct BestEpoch {
  Value epoch;                 // null if it had none
  Value step;                  // null unless the trial is scored by step
  std::int64_t source = 0;     // of that step
  Value seconds;               // when it came
  std::int64_t last_step = 0;  // of the objective
};
BestEpoch best_epoch(const SweepReader& reader, std::int64_t trial);

// A metric's value there. If it has none there, it is the latest value before, or else the first one after.
Value metric_at(const SweepReader& reader, std::int64_t trial, const std::string& metric,
                const BestEpoch& best);

// The same for each metric that the trial reported.
Fields metrics_at(const SweepReader& reader, std::int64_t trial, const BestEpoch& best);

}  // namespace sweep
