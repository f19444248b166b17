#pragma once

#include <cmath>
#include <memory>
#include <unordered_set>

#include "orchestrator/model/search_settings.h"
#include "orchestrator/model/unit_cube.h"

namespace sweep {

// What is known of one point, combined over its repeats.
struct Observation {
  // All but the last are ordered from best to worst.
  enum class Outcome { kScored, kInfeasible, kPruned, kFailed, kRunning };

  UnitVector unit_vector;
  Outcome outcome = Outcome::kRunning;
  double loss = 0;  // the objective, with lower better; if pruned, its last value. See rescoring.h too
  std::int64_t epochs = 0;         // how many epochs a pruned point ran
  std::vector<double> milestones;  // its first repeat's curve; see milestones.h. Only if trials are pruned

  // Only if it ran to its end, in a sweep with constraints or several objectives.
  std::vector<double> losses;    // one for each objective
  std::vector<double> excesses;  // see `Assessment`

  // NaN if it is not known.
  double loss_in(std::size_t objective) const {
    if (!losses.empty()) return losses[objective];
    return outcome == Outcome::kScored && objective == 0 ? loss : NAN;
  }
};

// Every point of the sweep so far, including those that are running and those of earlier runs.
struct SearchHistory {
  std::unordered_set<std::int64_t> taken;  // each point's `Space::key_of`
  std::vector<Observation> observations;   // oldest first; empty unless `is_model_based(method)`
  bool prunes = false;                     // a rule stops poor trials, so trying a poor point costs little
  std::int64_t max_points = INT64_MAX;     // as `run_cap` allows
  std::size_t objectives = 1;
  std::vector<Observation> hints;  // points of earlier sweeps, best first. `loss` is their `Hint::standing`
};

// Chooses the points to try. `Search` owns the sampler, and turns its points into trials.
//
// `next` may run on a background thread and may be slow, but calls never overlap, and the history does not
// change during one. It must not throw or do I/O. Its result must depend only on the history and the seed,
// because a resumed sweep makes a new sampler and must get the same points. Members may serve as a cache.
//
// To add a sampler:
// - Implement this interface, and return it from `make_sampler`. Usually that means choosing a `UnitVector`,
//   converting it with `UnitCube::coordinates_at`, and trying again if it is excluded or taken. Draw from
//   base/random.h. A model needs only a function like `propose_by_tpe`, given to `ModelBasedSampler`.
// - Add it to `Method` and `kMethodNames` in model/search_settings.h, and to schemas/sweep.schema.json. If it
//   needs results, add it to `is_model_based` too.
// - Run tests/search/conformance_test.cpp, which checks every method in `kMethodNames`.
class Sampler {
 public:
  virtual ~Sampler() = default;

  // Returns an allowed point whose key is not in `history.taken`, or nullopt if none is left, which ends the
  // search. Between calls the history gains points and results, and never loses a point.
  virtual std::optional<Coordinates> next(const SearchHistory& history) = 0;
};

// Model-based methods start with this many Sobol points.
inline constexpr std::size_t kStartupPoints = 10;

// The cube must outlive the sampler.
std::unique_ptr<Sampler> make_sampler(Method method, const UnitCube& cube, std::int64_t seed);

}  // namespace sweep
