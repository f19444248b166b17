#pragma once

#include "orchestrator/base/random.h"
#include "orchestrator/search/ranked_observations.h"

namespace sweep {

// The multivariate tree-structured Parzen estimator. It draws candidates near the best points, and proposes
// the untried one with the highest ratio of their density to that of the other points, or nullopt if it finds
// none. Running trials count among the others, which keeps parallel trials apart.
std::optional<Coordinates> propose_by_tpe(const RankedObservations& observations, Random& random);

}  // namespace sweep
