#pragma once

#include "orchestrator/search/lessons.h"
#include "orchestrator/search/random.h"

namespace sweep {

// The point with the largest expected improvement under a Gaussian process. Running points are taken to
// come out as predicted, which keeps parallel trials apart.
std::optional<Place> propose_by_bayes(const Lessons& lessons, Random& random);

// log(z Φ(z) + φ(z)): the expected improvement, in deviations, far past where it would round to zero.
double log_expected_gain(double z);

}  // namespace sweep
