#include "orchestrator/search/warping.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "orchestrator/model/statistics.h"

namespace sweep {
namespace {

// Scales the values to mean 0 and standard deviation 1. Returns their original standard deviation.
double standardise(std::vector<double>& values) {
  const auto [mean, deviation] = mean_and_deviation(values);
  for (double& value : values) value = deviation > 0 ? (value - mean) / deviation : 0;
  return deviation;
}

// Transforms ascending losses by log(loss - best + shift), with the shift that makes them look most normally
// distributed. The shift is at least the gap from the best to the median. With a smaller one, the likelihood
// would favour turning the best loss into a spike.
std::vector<double> log_warp(const std::vector<double>& losses) {
  const double best = losses.front();
  const auto next_best = std::ranges::upper_bound(losses, best);
  if (next_best == losses.end()) return std::vector<double>(losses.size());
  const double min_shift = std::max(*next_best, losses[losses.size() / 2]) - best;
  std::vector<double> chosen(losses.size());
  double best_likelihood = -HUGE_VAL;
  for (int doublings = 0; doublings < 12; ++doublings) {
    std::vector<double> logs(losses.size());
    std::ranges::transform(losses, logs.begin(), [&](double loss) {
      return std::log(loss - best + std::ldexp(min_shift, doublings));
    });
    const double log_jacobian = -std::reduce(logs.begin(), logs.end());
    const double likelihood = log_jacobian - static_cast<double>(logs.size()) * std::log(standardise(logs));
    if (likelihood > best_likelihood) std::tie(best_likelihood, chosen) = std::pair(likelihood, logs);
  }
  return chosen;
}

}  // namespace

std::vector<double> warped_values(const std::vector<const Observation*>& ranked) {
  std::vector<double> losses;
  for (const Observation* each : ranked) {
    if (each->outcome == Observation::Outcome::kScored)
      losses.push_back(std::clamp(each->loss, -1e150, 1e150));
  }
  std::vector<double> values = losses.empty() ? losses : log_warp(losses);
  // Pruned and failed points follow the worst score in rank order. The more there are, the further they
  // reach.
  const double worst = values.empty() ? 0 : values.back();
  const double step =
      2 / std::sqrt(static_cast<double>(ranked.size() * std::max<std::size_t>(losses.size(), 1)));
  for (std::size_t i = losses.size(); i < ranked.size(); ++i) {
    const bool is_tied = i > 0 && !ranks_before(ranked[i - 1], ranked[i]);
    values.push_back(is_tied ? values.back() : worst + 0.25 + step * static_cast<double>(i - losses.size()));
  }
  standardise(values);
  return values;
}

}  // namespace sweep
