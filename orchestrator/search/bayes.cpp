#include "orchestrator/search/bayes.h"

#include <algorithm>

#include "orchestrator/search/gaussian_process.h"
#include "orchestrator/search/warping.h"

namespace sweep {
namespace {

// The cost is cubic in the points, so these bound it.
constexpr std::size_t kMostForScales = 128;
constexpr std::size_t kMostForPrediction = 256;

// In standard deviations. Polishing one optimum for less is worse than looking for another.
constexpr double kLeastGain = 0.01;

GaussianProcess::Data data_of(const RankedObservations& lessons, const std::vector<double>& values,
                              std::size_t most) {
  const std::vector<const Observation*>& ranked = lessons.ranked();
  std::vector<const Observation*> kept = ranked;
  thin_out(kept, most);
  GaussianProcess::Data data;
  for (std::size_t i = 0; i < ranked.size() && data.places.size() < kept.size(); ++i) {
    if (ranked[i] != kept[data.places.size()]) continue;
    data.places.push_back(ranked[i]->units);
    data.values.push_back(values[i]);
  }
  return data;
}

// Climbs the expected improvement from several starts. It needs no gradient, so choices, conditions and
// exclusions are all alike to it.
class Ascent {
 public:
  Ascent(const RankedObservations& lessons, const GaussianProcess& process, double incumbent, Random& random)
      : lessons_(lessons), cube_(lessons.cube()), process_(process), incumbent_(incumbent), random_(random) {}

  std::optional<Coordinates> best_place() {
    constexpr std::size_t kScattered = 200;
    constexpr std::size_t kNearEach = 25;
    constexpr std::size_t kStarts = 3;
    constexpr int kRounds = 8;
    std::vector<Candidate> climbers =
        best_of(around(UnitVector(cube_.size(), NAN), kScattered, 0), kStarts - 1);
    for (std::size_t rank = 0; rank < std::min(kStarts, lessons_.ranked().size()); ++rank)
      std::ranges::move(best_of(around(lessons_.ranked()[rank]->units, 2 * kNearEach, 0.3), 1),
                        std::back_inserter(climbers));
    for (int round = 0; round < kRounds; ++round) {
      for (Candidate& climber : climbers) {
        for (Candidate& better :
             best_of(around(climber.units, kNearEach, 0.3 * std::pow(0.65, round)), 1, climber.score))
          climber = std::move(better);
      }
      std::ranges::stable_sort(climbers, std::greater(), &Candidate::score);
      if (round % 2 == 1 && climbers.size() > 2) climbers.pop_back();
    }
    return climbers.empty() ? std::nullopt : lessons_.fresh_place(climbers.front().units);
  }

 private:
  struct Candidate {
    UnitVector units;
    double score = 0;
  };

  double moved(const Dimension& dimension, double unit, double reach) {
    if (!dimension.is_ordered()) return random_.uniform();
    const double cell = dimension.cells() > 0 ? 1 / static_cast<double>(dimension.cells()) : 0;
    return std::clamp(unit + std::max(reach, 1.2 * cell) * random_.normal(), 0.0, 1.0);
  }

  // Some change one parameter, some a few and some all; some by all of `reach`, and some by a thirtieth.
  std::vector<UnitVector> around(const UnitVector& centre, std::size_t count, double reach) {
    std::vector<UnitVector> places;
    for (std::size_t i = 0; i < count; ++i) {
      UnitVector units = centre;
      const std::size_t surely = random_.below(units.size());
      const double chance = i % 3 == 0 ? 0 : i % 3 == 1 ? 2 / static_cast<double>(units.size()) : 1;
      const double step = reach * std::pow(30, -random_.uniform());
      for (std::size_t d = 0; d < units.size(); ++d) {
        const Dimension& dimension = cube_.dimensions()[d];
        if (std::isnan(units[d])) {
          units[d] = random_.uniform();
        } else if (d == surely || random_.uniform() < (chance == 1 && dimension.cells() > 0 ? 0.2 : chance)) {
          units[d] = moved(dimension, units[d], step);
        }
      }
      if (auto allowed = cube_.snapped(std::move(units))) places.push_back(std::move(*allowed));
    }
    return places;
  }

  // Of those that are not taken, and score above `least`.
  std::vector<Candidate> best_of(std::vector<UnitVector> places, std::size_t count,
                                 double least = -HUGE_VAL) const {
    const std::vector<GaussianProcess::Belief> beliefs = process_.predict(places);
    std::vector<Candidate> all;
    for (std::size_t i = 0; i < places.size(); ++i) {
      const auto [mean, deviation] = beliefs[i];
      const double score = std::log(deviation) + log_expected_gain((incumbent_ - mean) / deviation);
      if (score > least) all.push_back({std::move(places[i]), score});
    }
    std::ranges::stable_sort(all, std::greater(), &Candidate::score);
    std::vector<Candidate> best;
    for (auto each = all.begin(); each != all.end() && best.size() < count; ++each) {
      if (lessons_.fresh_place(each->units)) best.push_back(std::move(*each));
    }
    return best;
  }

  const RankedObservations& lessons_;
  const Cube& cube_;
  const GaussianProcess& process_;
  double incumbent_;
  Random& random_;
};

}  // namespace

double log_expected_gain(double z) {
  const double log_density = -z * z / 2 - std::log(2 * std::numbers::pi) / 2;
  if (z > -20) return std::log(z * normal_cdf(z) + std::exp(log_density));
  return log_density - 2 * std::log(-z) + std::log1p(-3 / (z * z));
}

std::optional<Coordinates> propose_by_bayes(const RankedObservations& lessons, Random& random) {
  const std::vector<double> values = warped_values(lessons.ranked());
  GaussianProcess process(lessons.cube(), data_of(lessons, values, kMostForScales));
  GaussianProcess::Data data = data_of(lessons, values, kMostForPrediction);
  if (data.places.size() > kMostForScales) process.condition_on(data);
  if (!lessons.running().empty()) {
    std::vector<UnitVector> running;
    for (const Observation* each : lessons.running()) running.push_back(each->units);
    for (const GaussianProcess::Belief& belief : process.predict(running)) data.values.push_back(belief.mean);
    data.places.insert(data.places.end(), running.begin(), running.end());
    process.condition_on(data);
  }
  // The model's view of the best so far, since the best result may be the luckiest.
  const double incumbent =
      std::ranges::min(process.predict(data.places), {}, &GaussianProcess::Belief::mean).mean;
  return Ascent(lessons, process, incumbent - kLeastGain, random).best_place();
}

}  // namespace sweep
