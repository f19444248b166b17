#pragma once

#include <string>

namespace sweep {

// A continuous distribution. Samplers use it only through its quantile function and its CDF.
struct Distribution {
  enum class Family { kUniform, kNormal, kBeta };

  Family family = Family::kUniform;
  double first = 0;   // min, mu or a
  double second = 1;  // max, sigma or b

  // Whether the value's logarithm has this distribution. For a log-uniform one, `first` and `second` are
  // still the bounds of the value, not of its logarithm.
  bool is_log = false;

  // The inverse of `cdf`. Unbounded tails are cut off at a probability of one in a billion.
  double quantile(double probability) const;
  double cdf(double value) const;

  // The quantile, rounded to as few digits (six at least) as leave its CDF practically unchanged.
  double rounded_quantile(double probability) const;

  bool contains(double value) const { return value >= quantile(0) && value <= quantile(1); }
  std::string identity() const;
};

// The quantile function and the CDF of the standard normal distribution.
double normal_quantile(double probability);
double normal_cdf(double z);

// The quantile function of Student's t distribution.
double student_quantile(double probability, double degrees_of_freedom);

}  // namespace sweep
