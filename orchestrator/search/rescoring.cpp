#include "orchestrator/search/rescoring.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "orchestrator/model/pareto.h"
#include "orchestrator/model/statistics.h"

namespace sweep {
namespace {

// NSGA-II's crowding distance goes into each `loss` as a fraction between 0 and 1.
void score_front(std::vector<Observation*> front, int number) {
  for (Observation* each : front) each->loss = 0;
  for (std::size_t objective = 0; objective < front.front()->losses.size(); ++objective) {
    const auto loss_of = [&](const Observation* each) { return each->losses[objective]; };
    std::ranges::stable_sort(front, {}, loss_of);
    const double range = loss_of(front.back()) - loss_of(front.front());
    for (std::size_t i = 0; i < front.size() && range > 0 && std::isfinite(range); ++i) {
      const bool is_end = i == 0 || i + 1 == front.size();
      front[i]->loss += is_end ? 1 : (loss_of(front[i + 1]) - loss_of(front[i - 1])) / range;
    }
  }
  for (Observation* each : front) each->loss = number + 1 / (2 + each->loss);
}

}  // namespace

double typical_excess(const std::vector<double>& excesses) {
  std::vector<double> sizes;
  for (const double excess : excesses) {
    if (std::isnormal(excess)) sizes.push_back(std::abs(excess));
  }
  return sizes.empty() ? 1 : median(sizes);
}

void score_by_violation(std::vector<Observation>& observations) {
  std::vector<std::vector<double>> by_constraint;
  for (const Observation& each : observations) {
    by_constraint.resize(std::max(by_constraint.size(), each.excesses.size()));
    for (std::size_t i = 0; i < each.excesses.size(); ++i) by_constraint[i].push_back(each.excesses[i]);
  }
  std::vector<double> typical(by_constraint.size());
  std::ranges::transform(by_constraint, typical.begin(), typical_excess);
  for (Observation& each : observations) {
    if (each.outcome != Observation::Outcome::kInfeasible) continue;
    each.loss = 0;
    for (std::size_t i = 0; i < typical.size(); ++i)
      each.loss += std::max(0.0, each.excesses[i] / typical[i]);
  }
}

void score_by_front(std::vector<Observation>& observations) {
  constexpr int kMaxFronts = 20;  // the points behind these all tie
  std::vector<Observation*> left;
  for (Observation& each : observations) {
    if (each.outcome == Observation::Outcome::kScored) left.push_back(&each);
  }
  for (int number = 0; number < kMaxFronts && !left.empty(); ++number) {
    std::vector<std::vector<double>> losses(left.size());
    std::ranges::transform(left, losses.begin(), &Observation::losses);
    std::vector<Observation*> front;
    for (const std::size_t index : pareto_front(losses)) front.push_back(std::exchange(left[index], nullptr));
    std::erase(left, nullptr);
    score_front(std::move(front), number);
  }
  for (Observation* each : left) each->loss = kMaxFronts;
}

}  // namespace sweep
