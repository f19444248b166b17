#pragma once

#include "orchestrator/base/random.h"
#include "orchestrator/search/ranked_observations.h"

namespace sweep {

// Proposes the untried point with the largest expected improvement under a Gaussian process, or nullopt if it
// finds none. Running trials are assumed to score as predicted, which keeps parallel trials apart.
std::optional<Coordinates> propose_by_bayes(const RankedObservations& observations, Random& random);

// log(z Φ(z) + φ(z)): the log of the expected improvement, in standard deviations. It stays accurate for very
// negative z, where the improvement itself would round to zero.
double log_expected_improvement(double z);

}  // namespace sweep
