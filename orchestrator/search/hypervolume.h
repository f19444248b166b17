#pragma once

#include <array>
#include <functional>
#include <vector>

#include "orchestrator/model/objective.h"

namespace sweep {

// The losses that would add to a front's hypervolume: those below the reference that no point of the front
// dominates.
class OpenRegion {
 public:
  // Each of `front` and `reference` has a loss for each objective.
  OpenRegion(std::vector<std::vector<double>> front, const std::vector<double>& reference);

  // The expected growth of the hypervolume by one result, whose losses are independent of each other.
  // `gain_below(objective, limit)` is the expected amount by which that loss falls below the limit.
  double expected_improvement(const std::function<double(std::size_t, double)>& gain_below) const;

 private:
  // Indices into `limits_`.
  struct Box {
    std::array<std::size_t, kMaxObjectives> low{};
    std::array<std::size_t, kMaxObjectives> high{};
  };

  void remove_dominated_by(const std::vector<double>& point);

  std::vector<std::vector<double>> limits_;  // for each objective, ascending, from -infinity to the reference
  std::vector<Box> boxes_;                   // they fill the region, and do not overlap
};

}  // namespace sweep
