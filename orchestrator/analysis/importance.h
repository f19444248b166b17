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

// How much each parameter affects a result.
struct Importance {
  std::vector<double> shares;   // one for each parameter, adding up to 1; empty if unavailable
  double explained = NAN;       // the out-of-bag R-squared, or fraction of the variance explained
  std::string why_unavailable;  // empty if there are shares; else, for example, "no parameter varies"
};

// Permutation importance: fits a random forest, and measures how much its out-of-bag error grows when one
// parameter is shuffled. A parameter's share therefore includes its interactions. It is deterministic.
Importance estimate_importance(const std::vector<std::string>& parameters,
                               const std::vector<ScoredPoint>& points);

}  // namespace sweep
