#pragma once

#include "orchestrator/search/sampler.h"

namespace sweep {

// Samplers that ignore results. The seed fixes a sequence of points, and they return its first untried one.
// The cube must outlive them.
std::unique_ptr<Sampler> make_random_sampler(const UnitCube& cube, std::int64_t seed);
std::unique_ptr<Sampler> make_sobol_sampler(const UnitCube& cube, std::int64_t seed);

}  // namespace sweep
