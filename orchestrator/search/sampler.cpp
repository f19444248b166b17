#include "orchestrator/search/sampler.h"

#include <stdexcept>

#include "orchestrator/search/bayes.h"
#include "orchestrator/search/sequence_sampler.h"
#include "orchestrator/search/tpe.h"

namespace sweep {
namespace {

class GridSampler : public Sampler {
 public:
  explicit GridSampler(const Space& space) : space_(space), position_(space.first_position_from(0)) {}

  std::optional<Coordinates> next(const SearchHistory& history) override {
    while (position_ && history.taken.contains(*position_))
      position_ = space_.first_position_from(*position_ + 1);
    return position_ ? std::optional(space_.coordinates_at(*position_)) : std::nullopt;
  }

 private:
  const Space& space_;
  std::optional<std::int64_t> position_;
};

// Asks a model for each point. It uses Sobol points until there are enough results to learn from, and
// whenever the model finds no untried point.
class ModelBasedSampler : public Sampler {
 public:
  using Model = std::optional<Coordinates> (*)(const RankedObservations&, Random&);

  ModelBasedSampler(const UnitCube& cube, std::int64_t seed, Model model)
      : cube_(cube), seed_(seed), model_(model), sobol_(make_sobol_sampler(cube, seed)) {}

  std::optional<Coordinates> next(const SearchHistory& history) override {
    constexpr std::size_t kMinResults = 5;
    const RankedObservations observations(cube_, history);
    if (history.observations.size() >= kStartupPoints && observations.ranked().size() >= kMinResults &&
        observations.has_distinct_results()) {
      Random random(seed_, history.observations.size());
      if (auto coordinates = model_(observations, random)) return coordinates;
    }
    return sobol_->next(history);
  }

 private:
  const UnitCube& cube_;
  std::int64_t seed_;
  Model model_;
  std::unique_ptr<Sampler> sobol_;
};

}  // namespace

std::unique_ptr<Sampler> make_sampler(Method method, const UnitCube& cube, std::int64_t seed) {
  // Mix the ranges into the seed. Otherwise a widened range would get the same draws again, slightly
  // stretched.
  const std::int64_t mixed = seed ^ static_cast<std::int64_t>(stable_hash(cube.identity()));
  switch (method) {
    case Method::kGrid:
      return std::make_unique<GridSampler>(cube.space());
    case Method::kRandom:
      return make_random_sampler(cube, mixed);
    case Method::kSobol:
      return make_sobol_sampler(cube, mixed);
    case Method::kTpe:
      return std::make_unique<ModelBasedSampler>(cube, mixed, propose_by_tpe);
    case Method::kBayes:
      return std::make_unique<ModelBasedSampler>(cube, mixed, propose_by_bayes);
  }
  throw std::logic_error("no sampler for this method");
}

}  // namespace sweep
