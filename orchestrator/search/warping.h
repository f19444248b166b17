#pragma once

#include "orchestrator/search/ranked_observations.h"

namespace sweep {

// Values for ranked observations that a Gaussian process can fit: standardised, with no long tail of bad
// ones to drown the differences among the good. Pruned and failed points lie beyond the worst score.
std::vector<double> warped_values(const std::vector<const Observation*>& ranked);

}  // namespace sweep
