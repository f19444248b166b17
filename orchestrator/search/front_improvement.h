#pragma once

#include <deque>

#include "orchestrator/search/feasibility.h"
#include "orchestrator/search/hypervolume.h"
#include "orchestrator/search/surrogate.h"
#include "orchestrator/search/warping.h"

namespace sweep {

// Predicts how much a point would add to the hypervolume of the front, with a surrogate for each objective.
// Running trials are assumed to score as predicted, which keeps parallel trials apart.
class FrontImprovement {
 public:
  // At least one point must be scored. `trend` is for the first objective; see `Surrogate`.
  //
  // Usually only results near the front count, since the worst ones may be absurd. But then it could never
  // grow across a gap, as to a model of twice the cost. With `looks_far`, every result seen so far is within
  // reach.
  FrontImprovement(const RankedObservations& observations, const Feasibility& feasibility,
                   std::size_t max_points, const Surrogate* trend, bool looks_far);

  std::vector<double> log_expectations(const std::vector<UnitVector>& inputs) const;

 private:
  std::vector<std::vector<double>> expected_front(const RankedObservations& observations) const;

  std::vector<LogWarp> warps_;
  std::deque<Surrogate> surrogates_;
  std::optional<OpenRegion> region_;
};

}  // namespace sweep
