#pragma once

#include "orchestrator/search/ranked_observations.h"

namespace sweep {

// Transforms ranked observations into values that a Gaussian process can fit. They are standardised, and the
// tail of bad losses is compressed so that it does not hide the differences among good ones. Pruned and
// failed points get values worse than every score.
std::vector<double> warped_values(const std::vector<const Observation*>& ranked);

}  // namespace sweep
