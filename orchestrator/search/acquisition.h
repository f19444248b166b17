#pragma once

#include <functional>

#include "orchestrator/base/random.h"
#include "orchestrator/search/ranked_observations.h"

namespace sweep {

// Says how promising each point is. Higher is better.
using Acquisition = std::function<std::vector<double>(const std::vector<UnitVector>&)>;

// Finds the most promising untried point by random hill climbing, from near `starts` and from random points.
// That needs no gradient, so categorical choices, conditions and exclusions need no special handling.
std::optional<Coordinates> maximize_acquisition(const RankedObservations& observations,
                                                const Acquisition& acquisition,
                                                const std::vector<UnitVector>& starts, Random& random);

}  // namespace sweep
