#pragma once

#include <vector>

#include "orchestrator/views/curves.h"

namespace sweep {

// Where the values of one parameter lie along an axis.
struct ParameterAxis {
  static constexpr std::int64_t kLength = 10'000;

  std::vector<std::int64_t> positions;  // one for each value, from 0 to kLength
  std::vector<Tick> ticks;
  bool is_logarithmic = false;
};

// A few different values, or any that are not numbers, are evenly spaced. Otherwise the scale is linear, or
// logarithmic if that spreads them more evenly. `values` must not be empty.
ParameterAxis make_parameter_axis(const std::vector<Value>& values);

}  // namespace sweep
