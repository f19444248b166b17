#pragma once

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// How many stored values a new reading changed. A value by epoch and one by step count as two.
struct FigureChanges {
  std::int64_t added = 0;
  std::int64_t changed = 0;
  std::int64_t removed = 0;

  bool any() const { return added + changed + removed > 0; }
};

// Makes a stored trial's figures those of `fresh`'s trial 0, inside the caller's transaction. Its times are
// kept, unless the number of its epochs changes.
//
// A log shows more than a pruned trial's result, and less than the result of one with metric files. For those
// trials, values are only added, up to the last stored epoch and step.
FigureChanges update_figures(const SweepReader& stored, std::int64_t trial, const SweepReader& fresh);

void remove_unused_metric_names(const SweepReader& stored);

}  // namespace sweep
