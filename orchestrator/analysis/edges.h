#pragma once

#include <string>
#include <vector>

#include "orchestrator/model/range_ends.h"

namespace sweep {

// How many of the ranking's first points `advise_on_edges` needs.
inline constexpr std::size_t kPointsForEdges = 200;

struct RankedPoint {
  Point point;
  double value = 0;
};

// A sentence, with no full stop, for each end of a range that the best points lie against. `points` are best
// first.
std::vector<std::string> advise_on_edges(const std::vector<RangeEnd>& ends,
                                         const std::vector<RankedPoint>& points);

}  // namespace sweep
