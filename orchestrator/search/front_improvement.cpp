#include "orchestrator/search/front_improvement.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "orchestrator/model/pareto.h"
#include "orchestrator/model/statistics.h"

namespace sweep {
namespace {

// The worst loss that still counts. It lies beyond the front, so that its ends are worth extending.
double reference_loss(const std::vector<std::vector<double>>& front, std::size_t objective,
                      const std::vector<double>& losses, bool looks_far) {
  constexpr double kMargin = 0.5;
  const auto [low, high] =
      std::ranges::minmax_element(front, {}, [&](const auto& each) { return each[objective]; });
  const double best = (*low)[objective];
  const double front_end = (*high)[objective];
  const double beyond_all =
      best + 1.1 * std::max(std::ranges::max(losses) - best, 1e-9 * (1 + std::abs(best)));
  const double near = front_end + kMargin * (std::max(front_end, median(losses)) - best);
  return looks_far || near == front_end ? std::max(near, beyond_all) : near;
}

}  // namespace

FrontImprovement::FrontImprovement(const RankedObservations& observations, const Feasibility& feasibility,
                                   std::size_t max_points, const Surrogate* trend, bool looks_far) {
  const std::vector<const Observation*>& ranked = observations.ranked();
  std::vector<std::vector<double>> losses(observations.objectives());
  for (std::size_t objective = 0; objective < losses.size(); ++objective) {
    losses[objective] = known_losses(ranked, objective);
    const LogWarp& warp = warps_.emplace_back(losses[objective]);
    surrogates_
        .emplace_back(observations.cube(), ranked,
                      feasibility.with_failures(warp.values_of(ranked, objective)), max_points,
                      objective == 0 ? trend : nullptr)
        .assume_as_predicted(observations.running());
  }
  const std::vector<std::vector<double>> front = expected_front(observations);
  std::vector<double> reference;
  for (std::size_t objective = 0; objective < losses.size(); ++objective)
    reference.push_back(reference_loss(front, objective, losses[objective], looks_far));
  region_.emplace(front, reference);
}

std::vector<std::vector<double>> FrontImprovement::expected_front(
    const RankedObservations& observations) const {
  // The boxes of the open region grow with a power of the front's size. The ranking keeps those far apart.
  const std::size_t max_size = surrogates_.size() == 2 ? 100 : 40;
  const std::vector<const Observation*>& running = observations.running();
  const std::vector<UnitVector> latest = unit_vectors_of(
      {running.end() - static_cast<std::ptrdiff_t>(std::min(running.size(), max_size / 2)), running.end()});
  std::vector<std::vector<double>> losses(latest.size());
  for (std::size_t objective = 0; objective < surrogates_.size(); ++objective) {
    for (std::size_t i = 0; const auto& prediction : surrogates_[objective].predict(latest))
      losses[i++].push_back(warps_[objective].loss_of(prediction.mean));
  }
  for (const Observation* each : observations.ranked()) {
    if (each->outcome == Observation::Outcome::kScored && losses.size() < latest.size() + max_size)
      losses.push_back(each->losses);
  }
  std::vector<std::vector<double>> front;
  for (const std::size_t index : pareto_front(losses)) front.push_back(losses[index]);
  return front;
}

std::vector<double> FrontImprovement::log_expectations(const std::vector<UnitVector>& inputs) const {
  std::vector<std::vector<Surrogate::Prediction>> predictions;
  for (const Surrogate& surrogate : surrogates_) predictions.push_back(surrogate.predict(inputs));
  std::vector<double> logs;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const double expected = region_->expected_improvement([&](std::size_t objective, double limit) {
      const auto [mean, stddev] = predictions[objective][i];
      return warps_[objective].expected_gain(limit, mean, stddev);
    });
    logs.push_back(std::log(std::max(DBL_MIN, expected)));
  }
  return logs;
}

}  // namespace sweep
