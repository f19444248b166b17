#include "orchestrator/search/feasibility.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "orchestrator/search/rescoring.h"

namespace sweep {
namespace {

// A chance counts to this power. With less, most trials would go to probing a limit from beyond it.
constexpr double kCaution = 16;
// Between -1 where every trial succeeds, and 1 where every one fails.
constexpr double kSystematicRisk = 0.5;

bool lacks_result(const Observation* point) {
  return std::isnan(point->loss_in(0));
}

double log_normal_cdf(double z) {
  return z > -20 ? std::log(normal_cdf(z)) : -z * z / 2 - std::log(-z * std::sqrt(2 * std::numbers::pi));
}

// For each way of not counting that has been seen, a value for each ranked point: above 0 if it went that
// way.
std::vector<std::vector<double>> observed_risks(const RankedObservations& observations) {
  const std::vector<const Observation*>& ranked = observations.ranked();
  std::vector<std::vector<double>> risks;
  for (std::size_t i = 0; i < ranked.size(); ++i) {
    const std::vector<double>& excesses = ranked[i]->excesses;
    risks.resize(std::max(risks.size(), excesses.size()), std::vector<double>(ranked.size(), NAN));
    for (std::size_t constraint = 0; constraint < excesses.size(); ++constraint)
      risks[constraint][i] = excesses[constraint];
  }
  for (std::vector<double>& excesses : risks) {
    // Costs such as latency have long tails, which this compresses. It keeps the limit at 0.
    const double typical = typical_excess(excesses);
    for (double& excess : excesses) excess = std::asinh(std::clamp(excess / typical, -1e6, 1e6));
  }
  std::vector<double>& failures = risks.emplace_back(ranked.size());
  std::ranges::transform(ranked, failures.begin(),
                         [](const Observation* each) { return lacks_result(each) ? 1 : -1; });
  std::erase_if(risks, [](const std::vector<double>& values) {
    return std::ranges::none_of(values, [](double value) { return value > 0; });
  });
  return risks;
}

}  // namespace

std::size_t Feasibility::count_models(const RankedObservations& observations) {
  return observed_risks(observations).size();
}

Feasibility::Feasibility(const RankedObservations& observations, std::size_t max_points)
    : observations_(observations) {
  for (const std::vector<double>& values : observed_risks(observations))
    risks_.emplace_back(observations.cube(), observations.ranked(), values, max_points);
}

std::vector<double> Feasibility::penalties(const std::vector<UnitVector>& inputs) const {
  std::vector<double> logs(inputs.size());
  for (const Surrogate& risk : risks_) {
    for (std::size_t i = 0; const auto& [mean, stddev] : risk.predict(inputs))
      logs[i++] += kCaution * log_normal_cdf(-mean / stddev);
  }
  return logs;
}

std::vector<double> Feasibility::with_failures(std::vector<double> values) const {
  std::vector<double> known = values;
  std::erase_if(known, [](double value) { return std::isnan(value); });
  if (known.size() == values.size()) return values;
  std::ranges::sort(known);
  const double poor =
      known[3 * (known.size() - 1) / 4];  // the worst would hide an optimum at the edge of the failures
  std::vector<const Observation*> failed;
  std::ranges::copy_if(observations_.ranked(), std::back_inserter(failed), lacks_result);
  const std::vector<Surrogate::Prediction> risks = risks_.back().predict(unit_vectors_of(failed));
  for (std::size_t i = 0; double& value : values) {
    if (std::isnan(value) && risks[i++].mean > kSystematicRisk) value = poor;
  }
  return values;
}

}  // namespace sweep
