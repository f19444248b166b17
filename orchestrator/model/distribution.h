#pragma once

#include <string>

namespace sweep {

// A continuous distribution, which samplers see only through its quantiles.
struct Distribution {
  enum class Family { kUniform, kNormal, kBeta };

  Family family = Family::kUniform;
  double first = 0;  // the minimum, mu or a
  double second = 1;
  bool is_log = false;  // of the value's logarithm; a uniform one is still given by its own ends

  // Unbounded tails are cut at one in a billion.
  double quantile(double probability) const;
  double cdf(double value) const;

  // The quantile, without digits that make no difference to it.
  double rounded_quantile(double probability) const;

  bool contains(double value) const { return value >= quantile(0) && value <= quantile(1); }
  std::string identity() const;
};

double normal_quantile(double probability);
double normal_cdf(double z);

}  // namespace sweep
