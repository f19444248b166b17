#pragma once

#include "orchestrator/model/space.h"

namespace sweep {

// An end of a parameter's range that could be moved outwards.
struct RangeEnd {
  std::string parameter;
  bool is_upper = false;
  double limit = 0;
  double zone = 0;     // a value from here to the limit lies against this end
  std::string remedy;  // such as "raise its 'max' to 0.1"
};

// It leaves out ends that are probably natural, such as 0 for a dropout rate and 1 for a number of layers.
std::vector<RangeEnd> movable_range_ends(const Space& space);

}  // namespace sweep
