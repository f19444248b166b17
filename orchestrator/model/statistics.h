#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace sweep {

// NaN for no values.
inline double median(std::span<const double> values) {
  if (values.empty()) return NAN;
  std::vector<double> copy(values.begin(), values.end());
  const auto middle = copy.begin() + std::ssize(copy) / 2;
  std::ranges::nth_element(copy, middle);
  return copy.size() % 2 == 1 ? *middle : (*middle + *std::max_element(copy.begin(), middle)) / 2;
}

}  // namespace sweep
