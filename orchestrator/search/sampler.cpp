#include "orchestrator/search/sampler.h"

#include <algorithm>
#include <cmath>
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

// With pruning, TPE chooses half of the points. It is better at following a narrow valley out of a plateau,
// and the Gaussian process at refining an optimum.
std::optional<Coordinates> propose_by_bayes_or_tpe(const RankedObservations& observations, Random& random) {
  const bool is_tpes_turn = observations.prunes() && random.uniform() < 0.5;
  return (is_tpes_turn ? propose_by_tpe : propose_by_bayes)(observations, random);
}

// Asks a model for each point. It uses Sobol points until there are enough results to learn from, and
// whenever the model finds no untried point. If poor trials are pruned, it also mixes in random points.
class ModelBasedSampler : public Sampler {
 public:
  using Model = std::optional<Coordinates> (*)(const RankedObservations&, Random&);

  ModelBasedSampler(const UnitCube& cube, std::int64_t seed, Model model)
      : cube_(cube),
        seed_(seed),
        model_(model),
        sobol_(make_sobol_sampler(cube, seed)),
        random_(make_random_sampler(cube, seed)) {}

  std::optional<Coordinates> next(const SearchHistory& history) override {
    constexpr std::size_t kMinResults = 5;
    const RankedObservations observations(cube_, history);
    if (auto coordinates = try_hint(history, observations)) return coordinates;
    const std::size_t startup_points = history.hints.empty() ? kStartupPoints : kStartupPoints / 2;
    if (!explores(history, observations) && history.observations.size() >= startup_points &&
        observations.ranked().size() >= kMinResults && observations.has_distinct_results()) {
      Random random(seed_, history.observations.size());
      auto coordinates = model_(observations, random);
      // A copy of a leader is never pruned, so it would cost a whole trial.
      const bool is_copy = coordinates && history.max_points >= kAmplePoints &&
                           observations.is_beside_tied_leader(cube_.unit_vector_of(*coordinates));
      if (coordinates && !is_copy) return coordinates;
    }
    // Under hyperband, random points have found better results than Sobol's.
    return (history.prunes ? random_ : sobol_)->next(history);
  }

 private:
  static constexpr std::int64_t kAmplePoints = 200;

  // The first few points are the best of the earlier sweeps, as far as they differ from each other.
  std::optional<Coordinates> try_hint(const SearchHistory& history,
                                      const RankedObservations& observations) const {
    constexpr std::size_t kHintedPoints = 3;
    constexpr double kMinDistance = 0.15;
    constexpr double kWorstStanding = 0.5;
    if (history.observations.size() >= kHintedPoints) return std::nullopt;
    Random random(seed_, history.observations.size());
    for (const Observation& hint : history.hints) {
      UnitVector unit_vector = hint.unit_vector;
      for (double& unit_value : unit_vector)
        unit_value = std::isnan(unit_value) ? random.uniform() : unit_value;
      const auto is_near = [&](const Observation& tried) {
        return std::ranges::equal(hint.unit_vector, tried.unit_vector,
                                  [](double a, double b) { return !(std::abs(a - b) > kMinDistance); });
      };
      if (hint.loss > kWorstStanding || std::ranges::any_of(history.observations, is_near)) continue;
      if (auto coordinates = observations.untried_coordinates(unit_vector)) return coordinates;
    }
    return std::nullopt;
  }

  // A random point is usually pruned at once, while the model's points run long. So exploring is cheap,
  // unless `run_cap` makes the trials themselves scarce.
  bool explores(const SearchHistory& history, const RankedObservations& observations) const {
    constexpr double kExtraStartupPoints = 20;
    constexpr double kRandomShare = 0.5;
    constexpr double kFactorOfTie = 8;
    constexpr double kMinModelShare = 1.0 / 32;
    if (!history.prunes) return false;
    const bool has_pruned =
        std::ranges::count(history.observations, Observation::Outcome::kPruned, &Observation::outcome) > 0;
    const double freedom =
        has_pruned ? std::min(1.0, static_cast<double>(history.max_points) / kAmplePoints) : 0;
    const std::size_t count = history.observations.size();
    if (static_cast<double>(count) < kStartupPoints + kExtraStartupPoints * freedom) return true;
    // Leaders with identical curves lie on a plateau, where the model would only find more of the same.
    const double ties = freedom < 1 ? 0 : observations.tied_leaders();
    const double model_share =
        std::max((1 - kRandomShare * freedom) / std::pow(kFactorOfTie, ties), kMinModelShare);
    return Random(~seed_, count).uniform() >= model_share;
  }

  const UnitCube& cube_;
  std::int64_t seed_;
  Model model_;
  std::unique_ptr<Sampler> sobol_;
  std::unique_ptr<Sampler> random_;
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
      return std::make_unique<ModelBasedSampler>(cube, mixed, propose_by_bayes_or_tpe);
  }
  throw std::logic_error("no sampler for this method");
}

}  // namespace sweep
