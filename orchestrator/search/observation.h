#pragma once

#include <span>

#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/search/sampler.h"

namespace sweep {

// Combines the results of a point's repeats. It leaves `unit_vector` and `milestones` empty.
Observation observe(std::span<const TrialResult> results, const SweepSpec& spec);

// The hints that have a place in the cube, best first.
std::vector<Observation> observe(const std::vector<Hint>& hints, const UnitCube& cube);

}  // namespace sweep
