#include "orchestrator/search/warping.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "orchestrator/model/statistics.h"

namespace sweep {
namespace {

double bounded(double loss) {
  return std::clamp(loss, -1e150, 1e150);
}

}  // namespace

// It takes the shift that makes the values look most normally distributed. The shift is at least the gap from
// the best to the median. With a smaller one, the likelihood would favour turning the best loss into a spike.
LogWarp::LogWarp(std::vector<double> losses) {
  if (losses.empty()) return;
  std::ranges::transform(losses, losses.begin(), bounded);
  std::ranges::sort(losses);
  best_ = losses.front();
  const auto next_best = std::ranges::upper_bound(losses, best_);
  if (next_best == losses.end()) return;
  const double min_shift = std::max(*next_best, losses[losses.size() / 2]) - best_;
  double best_likelihood = -HUGE_VAL;
  for (int doublings = 0; doublings < 12; ++doublings) {
    const double shift = std::ldexp(min_shift, doublings);
    std::vector<double> logs(losses.size());
    std::ranges::transform(losses, logs.begin(), [&](double loss) { return std::log(loss - best_ + shift); });
    const double log_jacobian = -std::reduce(logs.begin(), logs.end());
    const auto [mean, deviation] = mean_and_deviation(logs);
    const double likelihood = log_jacobian - static_cast<double>(logs.size()) * std::log(deviation);
    if (deviation > 0 && likelihood > best_likelihood)
      std::tie(best_likelihood, shift_, centre_, scale_) = std::tuple(likelihood, shift, mean, deviation);
  }
}

std::vector<double> LogWarp::values_of(const std::vector<const Observation*>& points,
                                       std::size_t objective) const {
  std::vector<double> values(points.size());
  std::ranges::transform(points, values.begin(), [&](const Observation* each) {
    return (std::log(bounded(each->loss_in(objective)) - best_ + shift_) - centre_) / scale_;
  });
  return values;
}

double LogWarp::loss_of(double value) const {
  return bounded(std::exp(centre_ + scale_ * value) - shift_ + best_);
}

// The shifted loss is log-normal.
double LogWarp::expected_gain(double limit, double mean, double stddev) const {
  const double shifted = bounded(limit) - best_ + shift_;
  if (!(shifted > 0)) return 0;
  const double mu = centre_ + scale_ * mean - std::log(shifted);
  const double sigma = std::min(scale_ * stddev, 5.0);
  const double z = -mu / sigma;
  if (z < -37) return 0;
  return shifted * std::max(0.0, normal_cdf(z) - std::exp(mu + sigma * sigma / 2) * normal_cdf(z - sigma));
}

std::vector<double> known_losses(const std::vector<const Observation*>& points, std::size_t objective) {
  std::vector<double> losses;
  for (const Observation* each : points) {
    if (!std::isnan(each->loss_in(objective))) losses.push_back(each->loss_in(objective));
  }
  return losses;
}

}  // namespace sweep
