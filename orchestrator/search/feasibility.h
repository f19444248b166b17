#pragma once

#include <deque>

#include "orchestrator/search/surrogate.h"

namespace sweep {

// Predicts whether a point will give a result that counts: it must not fail, and must meet the constraints.
class Feasibility {
 public:
  // How many surrogates it takes.
  static std::size_t count_models(const RankedObservations& observations);

  // `observations` must outlive it.
  Feasibility(const RankedObservations& observations, std::size_t max_points);

  // What to add to the logarithm of each point's promise. It is 0 for a safe point, and otherwise negative.
  std::vector<double> penalties(const std::vector<UnitVector>& inputs) const;

  // Takes an objective's value for each ranked point, with NaN for those that have none. A failure among
  // other failures gets a poor value, which turns the search away. One that looks like chance stays NaN.
  std::vector<double> with_failures(std::vector<double> values) const;

 private:
  const RankedObservations& observations_;
  std::deque<Surrogate> risks_;  // each predicts a value that must stay below 0. That of failing comes last
};

}  // namespace sweep
