#pragma once

#include "orchestrator/base/random.h"
#include "orchestrator/search/ranked_observations.h"

namespace sweep {

// The point with the largest expected improvement under a Gaussian process. Running points are taken to
// come out as predicted, which keeps parallel trials apart.
std::optional<Coordinates> propose_by_bayes(const RankedObservations& observations, Random& random);

// log(z Φ(z) + φ(z)): the expected improvement, in deviations, far past where it would round to zero.
double log_expected_improvement(double z);

}  // namespace sweep
