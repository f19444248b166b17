#pragma once

#include "orchestrator/search/lessons.h"
#include "orchestrator/search/random.h"

namespace sweep {

// The tree-structured Parzen estimator, multivariate: of some draws near the best points, the one that is
// most like them and least like the others. Running points count among the others, which keeps parallel
// trials apart.
std::optional<Place> propose_by_tpe(const Lessons& lessons, Random& random);

}  // namespace sweep
