#include "orchestrator/search/bayes.h"

#include <algorithm>

#include "orchestrator/search/gaussian_process.h"
#include "orchestrator/search/warping.h"

namespace sweep {
namespace {

// A Gaussian process takes time cubic in its number of points, so limit them.
constexpr std::size_t kMaxPointsForFitting = 128;
constexpr std::size_t kMaxPointsForPrediction = 256;

// In standard deviations. For a smaller improvement, exploring is worth more than refining a known optimum.
constexpr double kMinImprovement = 0.01;

GaussianProcess::TrainingData make_training_data(const RankedObservations& observations,
                                                 const std::vector<double>& values, std::size_t max_points) {
  const std::vector<const Observation*>& ranked = observations.ranked();
  std::vector<const Observation*> kept = ranked;
  subsample(kept, max_points);
  GaussianProcess::TrainingData data;
  for (std::size_t i = 0; i < ranked.size() && data.inputs.size() < kept.size(); ++i) {
    if (ranked[i] != kept[data.inputs.size()]) continue;
    data.inputs.push_back(ranked[i]->unit_vector);
    data.values.push_back(values[i]);
  }
  return data;
}

// Maximizes the expected improvement by random hill climbing from several starts. That needs no gradient, so
// categorical choices, conditions and exclusions need no special handling.
class AcquisitionOptimizer {
 public:
  AcquisitionOptimizer(const RankedObservations& observations, const GaussianProcess& process,
                       double incumbent, Random& random)
      : observations_(observations),
        cube_(observations.cube()),
        process_(process),
        incumbent_(incumbent),
        random_(random) {}

  std::optional<Coordinates> maximize() {
    constexpr std::size_t kRandomSamples = 200;
    constexpr std::size_t kSamplesPerStep = 25;
    constexpr std::size_t kStarts = 3;
    constexpr int kRounds = 8;
    std::vector<Candidate> climbers =
        top_candidates(sample_around(UnitVector(cube_.size(), NAN), kRandomSamples, 0), kStarts - 1);
    for (std::size_t rank = 0; rank < std::min(kStarts, observations_.ranked().size()); ++rank)
      std::ranges::move(
          top_candidates(sample_around(observations_.ranked()[rank]->unit_vector, 2 * kSamplesPerStep, 0.3),
                         1),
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
    const std::vector<GaussianProcess::Prediction> predictions = process_.predict(inputs);
    std::vector<Candidate> all;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const auto [mean, stddev] = predictions[i];
      const double score = std::log(stddev) + log_expected_improvement((incumbent_ - mean) / stddev);
      if (score > min_score) all.push_back({std::move(inputs[i]), score});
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
  const GaussianProcess& process_;
  double incumbent_;
  Random& random_;
};

}  // namespace

double log_expected_improvement(double z) {
  const double log_density = -z * z / 2 - std::log(2 * std::numbers::pi) / 2;
  if (z > -20) return std::log(z * normal_cdf(z) + std::exp(log_density));
  return log_density - 2 * std::log(-z) + std::log1p(-3 / (z * z));
}

std::optional<Coordinates> propose_by_bayes(const RankedObservations& observations, Random& random) {
  const std::vector<double> values = warped_values(observations.ranked());
  // With pruning most trials are short, so a point must be chosen quickly.
  const std::size_t divisor = observations.prunes() ? 2 : 1;
  const std::size_t fitted = kMaxPointsForFitting / divisor;
  GaussianProcess process(observations.cube(), make_training_data(observations, values, fitted));
  GaussianProcess::TrainingData data =
      make_training_data(observations, values, kMaxPointsForPrediction / divisor);
  if (data.inputs.size() > fitted) process.condition_on(data);
  if (!observations.running().empty()) {
    std::vector<UnitVector> running;
    for (const Observation* each : observations.running()) running.push_back(each->unit_vector);
    for (const GaussianProcess::Prediction& prediction : process.predict(running))
      data.values.push_back(prediction.mean);
    data.inputs.insert(data.inputs.end(), running.begin(), running.end());
    process.condition_on(data);
  }
  // Use the best prediction and not the best result, because that result may have been lucky.
  const double incumbent =
      std::ranges::min(process.predict(data.inputs), {}, &GaussianProcess::Prediction::mean).mean;
  return AcquisitionOptimizer(observations, process, incumbent - kMinImprovement, random).maximize();
}

}  // namespace sweep
