#pragma once

#include <memory>

#include "orchestrator/search/cube.h"

namespace sweep {

// A Gaussian process over the cube: a Matérn 5/2 kernel with a length scale for each dimension, a constant
// mean, and noise. Unordered choices are equally far from each other. Values should be standardised.
class GaussianProcess {
 public:
  struct Data {
    std::vector<UnitVector> places;
    std::vector<double> values;
  };
  struct Belief {
    double mean = 0;
    double deviation = 0;
  };

  // Finds the most probable length scales, variance and noise for this data, and is conditioned on it.
  GaussianProcess(const Cube& cube, const Data& data);
  ~GaussianProcess();

  // Replaces the data, and keeps the scales.
  void condition_on(const Data& data);

  std::vector<Belief> predict(const std::vector<UnitVector>& places) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sweep
