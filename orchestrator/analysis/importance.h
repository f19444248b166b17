#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "orchestrator/model/space.h"

namespace sweep {

struct ScoredPoint {
  const Point* point = nullptr;
  double loss = 0;  // finite; lower is better
};

struct Importance {
  std::vector<double> shares;  // of each parameter, adding up to 1; none when there is an obstacle
  double explained = NAN;      // the part of the variance that the parameters predict in unseen points
  std::string obstacle;        // why nothing can be said: "too few trials"
};

// Fits a random forest, and measures how much worse it predicts the points that each tree has not seen when
// one parameter is shuffled. So a parameter counts with its interactions. The same input gives the same
// result.
Importance estimate_importance(const std::vector<std::string>& parameters,
                               const std::vector<ScoredPoint>& points);

}  // namespace sweep
