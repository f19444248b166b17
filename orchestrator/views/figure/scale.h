#pragma once

#include "orchestrator/views/figure/chart.h"

namespace sweep {

// Maps one axis's values to fractions of its length.
class Scale {
 public:
  struct Tick {
    double value = 0;
    std::string label;
  };

  Scale(const ChartAxis& axis, const std::vector<double>& values);

  // From 0 to 1 within the range, and bounded outside it. NaN for a value that has no place on the axis.
  double fraction(double value) const;

  // About `count` round values; or all the categories.
  std::vector<Tick> ticks(int count) const;

 private:
  // Linear values are scaled down, so that no difference overflows.
  double transformed(double value) const;
  std::vector<double> logarithmic_ticks(int count) const;

  const ChartAxis& axis_;
  double low_ = 0;  // transformed, as `high_` is
  double high_ = 0;
};

// Whether positive values span orders of magnitude, and would crowd at the low end of a linear scale.
bool suits_log_scale(std::vector<double> values);

}  // namespace sweep
