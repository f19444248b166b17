#pragma once

#include "orchestrator/search/sampler.h"

// Each has one order of the space for a seed, and gives the first point of it that is not taken.
namespace sweep {

std::unique_ptr<Sampler> make_random_sampler(const UnitCube& cube, std::int64_t seed);
std::unique_ptr<Sampler> make_sobol_sampler(const UnitCube& cube, std::int64_t seed);

}  // namespace sweep
