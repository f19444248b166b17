#include "orchestrator/search/sampler.h"

#include "orchestrator/search/bayes.h"
#include "orchestrator/search/sequence_sampler.h"
#include "orchestrator/search/tpe.h"

namespace sweep {
namespace {

class GridSampler : public Sampler {
 public:
  explicit GridSampler(const Space& space) : space_(space), position_(space.first_position_from(0)) {}

  std::optional<Coordinates> next(const SearchHistory& evidence) override {
    while (position_ && evidence.taken.contains(*position_))
      position_ = space_.first_position_from(*position_ + 1);
    return position_ ? std::optional(space_.coordinates_at(*position_)) : std::nullopt;
  }

 private:
  const Space& space_;
  std::optional<std::int64_t> position_;
};

// Starts with Sobol points, and returns to them whenever the model has nothing new to offer.
class LearningSampler : public Sampler {
 public:
  using Model = std::optional<Coordinates> (*)(const RankedObservations&, Random&);

  LearningSampler(const Cube& cube, std::int64_t seed, Model model)
      : cube_(cube), seed_(seed), model_(model), spread_(make_sobol_sampler(cube, seed)) {}

  std::optional<Coordinates> next(const SearchHistory& evidence) override {
    constexpr std::size_t kFewestResults = 5;
    const RankedObservations lessons(cube_, evidence);
    if (evidence.observations.size() >= kFirstPoints && lessons.ranked().size() >= kFewestResults &&
        lessons.has_contrast()) {
      Random random(seed_, evidence.observations.size());
      if (auto place = model_(lessons, random)) return place;
    }
    return spread_->next(evidence);
  }

 private:
  const Cube& cube_;
  std::int64_t seed_;
  Model model_;
  std::unique_ptr<Sampler> spread_;
};

}  // namespace

std::unique_ptr<Sampler> make_sampler(Method method, const Cube& cube, std::int64_t seed) {
  if (method == Method::kGrid) return std::make_unique<GridSampler>(cube.space());
  // Otherwise a widened range would get the same draws again, a little stretched.
  seed ^= static_cast<std::int64_t>(stable_hash(cube.identity()));
  if (method == Method::kRandom) return make_random_sampler(cube, seed);
  if (method == Method::kSobol) return make_sobol_sampler(cube, seed);
  return std::make_unique<LearningSampler>(cube, seed,
                                           method == Method::kTpe ? propose_by_tpe : propose_by_bayes);
}

}  // namespace sweep
