#pragma once

#include "orchestrator/search/sampler.h"

namespace sweep {

// Turns each pruned observation that has a curve into a scored one, with an estimate of the loss that it
// would have ended on. The estimate is its loss so far, less what the points nearest to it at that milestone
// went on to gain. So a model sees no cliff where pruning began, and can tell a near miss from a disaster.
void estimate_final_losses(std::vector<Observation>& observations);

}  // namespace sweep
