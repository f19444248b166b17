#pragma once

#include <memory>
#include <unordered_set>

#include "orchestrator/model/search_settings.h"
#include "orchestrator/search/unit_cube.h"

namespace sweep {

// What is known of one point, over its repeats.
struct Observation {
  // From best to worst, but for the last.
  enum class Outcome { kScored, kPruned, kFailed, kRunning };

  UnitVector unit_vector;
  Outcome outcome = Outcome::kRunning;
  double loss = 0;          // the objective, such that lower is better; of a pruned point, its last value
  std::int64_t epochs = 0;  // that a pruned point lasted
};

struct SearchHistory {
  std::unordered_set<std::int64_t> taken;  // the keys of all points so far
  std::vector<Observation> observations;   // in the order of their first trials; only for methods that learn
};

// Chooses the points to try. It does no I/O, and its answer depends on nothing but the evidence and its seed.
class Sampler {
 public:
  virtual ~Sampler() = default;

  // An allowed place that is not taken; nothing once there is none. Evidence only grows between calls.
  virtual std::optional<Coordinates> next(const SearchHistory& history) = 0;
};

// Methods that learn begin with this many Sobol points.
inline constexpr std::size_t kFirstPoints = 10;

// The cube must outlive the sampler.
std::unique_ptr<Sampler> make_sampler(Method method, const UnitCube& cube, std::int64_t seed);

}  // namespace sweep
