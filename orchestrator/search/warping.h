#pragma once

#include "orchestrator/search/ranked_observations.h"

namespace sweep {

// Transforms losses into values that a Gaussian process can fit. They are standardised, and the tail of bad
// losses is compressed so that it does not hide the differences among good ones.
class LogWarp {
 public:
  explicit LogWarp(std::vector<double> losses);

  // A value for each point. It is NaN for those that have no such loss.
  std::vector<double> values_of(const std::vector<const Observation*>& points, std::size_t objective) const;
  double loss_of(double value) const;

  // The expected amount by which a loss falls below `limit`, if its value is normally distributed.
  double expected_gain(double limit, double mean, double stddev) const;

 private:
  // A value is (log(loss - best_ + shift_) - centre_) / scale_.
  double best_ = 0;
  double shift_ = 1;
  double centre_ = 0;
  double scale_ = 1;
};

std::vector<double> known_losses(const std::vector<const Observation*>& points, std::size_t objective);

}  // namespace sweep
