#pragma once

#include "orchestrator/base/random.h"
#include "orchestrator/search/ranked_observations.h"

namespace sweep {

// The tree-structured Parzen estimator, multivariate: of some draws near the best points, the one that is
// most like them and least like the others. Running points count among the others, which keeps parallel
// trials apart.
std::optional<Coordinates> propose_by_tpe(const RankedObservations& observations, Random& random);

}  // namespace sweep
