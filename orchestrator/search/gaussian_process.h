#pragma once

#include <memory>

#include "orchestrator/search/unit_cube.h"

namespace sweep {

// A Gaussian process over the cube: a Matérn 5/2 kernel with a length scale for each dimension, a constant
// mean, and noise. Unordered choices are equally far from each other. Values should be standardised.
class GaussianProcess {
 public:
  struct TrainingData {
    std::vector<UnitVector> inputs;
    std::vector<double> values;
  };
  struct Prediction {
    double mean = 0;
    double stddev = 0;
  };

  // Finds the most probable length scales, variance and noise for this data, and is conditioned on it.
  GaussianProcess(const UnitCube& cube, const TrainingData& data);
  ~GaussianProcess();

  // Replaces the data, and keeps the scales.
  void condition_on(const TrainingData& data);

  std::vector<Prediction> predict(const std::vector<UnitVector>& inputs) const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace sweep
