#include "orchestrator/search/acquisition.h"

#include <algorithm>

namespace sweep {
namespace {

class AcquisitionOptimizer {
 public:
  AcquisitionOptimizer(const RankedObservations& observations, const Acquisition& acquisition, Random& random)
      : observations_(observations), cube_(observations.cube()), acquisition_(acquisition), random_(random) {}

  std::optional<Coordinates> maximize(const std::vector<UnitVector>& starts) {
    constexpr std::size_t kRandomSamples = 200;
    constexpr std::size_t kSamplesPerStep = 25;
    constexpr std::size_t kRandomStarts = 2;
    constexpr int kRounds = 8;
    std::vector<Candidate> climbers =
        top_candidates(sample_around(UnitVector(cube_.size(), NAN), kRandomSamples, 0), kRandomStarts);
    for (const UnitVector& start : starts)
      std::ranges::move(top_candidates(sample_around(start, 2 * kSamplesPerStep, 0.3), 1),
                        std::back_inserter(climbers));
    for (int round = 0; round < kRounds; ++round) {
      for (Candidate& climber : climbers) {
        for (Candidate& better :
             top_candidates(sample_around(climber.unit_vector, kSamplesPerStep, 0.3 * std::pow(0.65, round)),
                            1, climber.score))
          climber = std::move(better);
      }
      std::ranges::stable_sort(climbers, std::greater(), &Candidate::score);
      if (round % 2 == 1 && climbers.size() > 2) climbers.pop_back();
    }
    return climbers.empty() ? std::nullopt : observations_.untried_coordinates(climbers.front().unit_vector);
  }

 private:
  struct Candidate {
    UnitVector unit_vector;
    double score = 0;
  };

  double perturb(const Dimension& dimension, double unit_value, double radius) {
    if (!dimension.is_ordered()) return random_.uniform();
    const double cell = dimension.cells() > 0 ? 1 / static_cast<double>(dimension.cells()) : 0;
    return std::clamp(unit_value + std::max(radius, 1.2 * cell) * random_.normal(), 0.0, 1.0);
  }

  // Draws up to `count` allowed neighbours of `centre`. A third change one parameter, a third a few, and a
  // third all. Step sizes range from `radius` down to a thirtieth of it. Where `centre` is NaN, the draw is
  // uniform.
  std::vector<UnitVector> sample_around(const UnitVector& centre, std::size_t count, double radius) {
    std::vector<UnitVector> inputs;
    for (std::size_t i = 0; i < count; ++i) {
      UnitVector unit_vector = centre;
      const std::size_t always_changed = random_.below(unit_vector.size());
      const double chance = i % 3 == 0 ? 0 : i % 3 == 1 ? 2 / static_cast<double>(unit_vector.size()) : 1;
      const double step = radius * std::pow(30, -random_.uniform());
      for (std::size_t d = 0; d < unit_vector.size(); ++d) {
        const Dimension& dimension = cube_.dimensions()[d];
        if (std::isnan(unit_vector[d])) {
          unit_vector[d] = random_.uniform();
        } else if (d == always_changed ||
                   random_.uniform() < (chance == 1 && dimension.cells() > 0 ? 0.2 : chance)) {
          unit_vector[d] = perturb(dimension, unit_vector[d], step);
        }
      }
      if (auto allowed = cube_.snap_to_cells(std::move(unit_vector))) inputs.push_back(std::move(*allowed));
    }
    return inputs;
  }

  // The best `count` inputs that are untried and score above `min_score`.
  std::vector<Candidate> top_candidates(std::vector<UnitVector> inputs, std::size_t count,
                                        double min_score = -HUGE_VAL) const {
    const std::vector<double> scores = acquisition_(inputs);
    std::vector<Candidate> all;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (scores[i] > min_score) all.push_back({std::move(inputs[i]), scores[i]});
    }
    std::ranges::stable_sort(all, std::greater(), &Candidate::score);
    std::vector<Candidate> best;
    for (auto each = all.begin(); each != all.end() && best.size() < count; ++each) {
      if (observations_.untried_coordinates(each->unit_vector)) best.push_back(std::move(*each));
    }
    return best;
  }

  const RankedObservations& observations_;
  const UnitCube& cube_;
  const Acquisition& acquisition_;
  Random& random_;
};

}  // namespace

std::optional<Coordinates> maximize_acquisition(const RankedObservations& observations,
                                                const Acquisition& acquisition,
                                                const std::vector<UnitVector>& starts, Random& random) {
  return AcquisitionOptimizer(observations, acquisition, random).maximize(starts);
}

}  // namespace sweep
