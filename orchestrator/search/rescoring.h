#pragma once

// These give observations one `loss` that ranks them, where a sweep has more than one figure to go by.

#include "orchestrator/search/sampler.h"

namespace sweep {

// For the infeasible ones: the sum of their excesses, each as a multiple of its constraint's
// `typical_excess`.
void score_by_violation(std::vector<Observation>& observations);

// For the scored ones: the number of their front, where the Pareto front is 0. Within a front, those far from
// their neighbours come first.
void score_by_front(std::vector<Observation>& observations);

// Only after `score_by_front`.
inline bool is_on_front(const Observation* point) {
  return point->outcome == Observation::Outcome::kScored && point->loss < 1;
}

// The median size of the excesses, or 1 if they have none.
double typical_excess(const std::vector<double>& excesses);

}  // namespace sweep
