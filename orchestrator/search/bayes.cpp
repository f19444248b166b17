#include "orchestrator/search/bayes.h"

#include <algorithm>

#include "orchestrator/search/acquisition.h"
#include "orchestrator/search/feasibility.h"
#include "orchestrator/search/front_improvement.h"
#include "orchestrator/search/rescoring.h"
#include "orchestrator/search/warping.h"

namespace sweep {
namespace {

// In standard deviations. For a smaller improvement, exploring is worth more than refining a known optimum.
constexpr double kMinImprovement = 0.01;

// The more surrogates there are, the fewer points each may have, so that choosing takes about as long.
std::size_t max_points_of_surrogate(const RankedObservations& observations) {
  // With pruning most trials are short, so a point must be chosen quickly.
  const double for_one = observations.prunes() ? 128 : 256;
  const std::size_t models = observations.objectives() + Feasibility::count_models(observations) +
                             (observations.hints().empty() ? 0 : 1);
  return static_cast<std::size_t>(std::min(for_one, 256 / std::sqrt(static_cast<double>(models))));
}

std::unique_ptr<Surrogate> learn_from_hints(const RankedObservations& observations, std::size_t max_points) {
  if (observations.hints().empty()) return nullptr;
  std::vector<const Observation*> points;
  std::vector<double> values;
  for (const Observation& hint : observations.hints()) {
    points.push_back(&hint);
    values.push_back(normal_quantile(hint.loss));
  }
  return std::make_unique<Surrogate>(observations.cube(), points, values, max_points);
}

Acquisition expected_improvement(const RankedObservations& observations, const Feasibility& feasibility,
                                 std::size_t max_points, const Surrogate* trend) {
  const std::vector<const Observation*>& ranked = observations.ranked();
  const std::vector<double> values =
      feasibility.with_failures(LogWarp(known_losses(ranked, 0)).values_of(ranked, 0));
  const auto surrogate = std::make_shared<Surrogate>(observations.cube(), ranked, values, max_points, trend);
  surrogate->assume_as_predicted(observations.running());
  // Use the best prediction and not the best result, because that result may have been lucky.
  std::vector<const Observation*> rivals;
  std::ranges::copy_if(ranked, std::back_inserter(rivals), [](const Observation* each) {
    return each->outcome == Observation::Outcome::kScored;
  });
  subsample(rivals, max_points);
  // A running point that is predicted to win may be one that breaks a constraint.
  if (ranked.front()->excesses.empty())
    rivals.insert(rivals.end(), observations.running().begin(), observations.running().end());
  const double incumbent =
      std::ranges::min(surrogate->predict(unit_vectors_of(rivals)), {}, &Surrogate::Prediction::mean).mean -
      kMinImprovement;
  return [surrogate, incumbent](const std::vector<UnitVector>& inputs) {
    std::vector<double> scores;
    for (const auto& [mean, stddev] : surrogate->predict(inputs))
      scores.push_back(std::log(stddev) + log_expected_improvement((incumbent - mean) / stddev));
    return scores;
  };
}

// The logarithm of what a point promises, if it counts. Until one has, any that does is as good as another.
Acquisition improvement(const RankedObservations& observations, const Feasibility& feasibility,
                        std::size_t max_points, const Surrogate* trend, Random& random) {
  if (observations.ranked().front()->outcome != Observation::Outcome::kScored)
    return [](const std::vector<UnitVector>& inputs) { return std::vector<double>(inputs.size()); };
  if (observations.objectives() == 1)
    return expected_improvement(observations, feasibility, max_points, trend);
  return [front = std::make_shared<FrontImprovement>(observations, feasibility, max_points, trend,
                                                     random.below(3) == 0)](const auto& inputs) {
    return front->log_expectations(inputs);
  };
}

// The best few points; or with several objectives, some of the front.
std::vector<UnitVector> choose_starts(const RankedObservations& observations, Random& random) {
  std::vector<const Observation*> points = observations.ranked();
  const bool has_front = observations.objectives() > 1;
  const std::size_t count = std::min<std::size_t>(has_front ? 5 : 3, points.size());
  const auto front = static_cast<std::size_t>(std::ranges::count_if(points, is_on_front));
  for (std::size_t i = 0; has_front && i < count && i < front; ++i)
    std::swap(points[i], points[i + random.below(front - i)]);
  points.resize(count);
  if (!observations.hints().empty()) points.push_back(&observations.hints().front());
  return unit_vectors_of(points);
}

}  // namespace

double log_expected_improvement(double z) {
  const double log_density = -z * z / 2 - std::log(2 * std::numbers::pi) / 2;
  if (z > -20) return std::log(z * normal_cdf(z) + std::exp(log_density));
  return log_density - 2 * std::log(-z) + std::log1p(-3 / (z * z));
}

std::optional<Coordinates> propose_by_bayes(const RankedObservations& observations, Random& random) {
  const std::size_t max_points = max_points_of_surrogate(observations);
  const std::unique_ptr<Surrogate> trend = learn_from_hints(observations, max_points);
  const Feasibility feasibility(observations, max_points);
  const Acquisition promise = improvement(observations, feasibility, max_points, trend.get(), random);
  const auto acquisition = [&](const std::vector<UnitVector>& inputs) {
    std::vector<double> scores = promise(inputs);
    std::ranges::transform(scores, feasibility.penalties(inputs), scores.begin(), std::plus());
    return scores;
  };
  return maximize_acquisition(observations, acquisition, choose_starts(observations, random), random);
}

}  // namespace sweep
