#pragma once

#include <memory>

#include "orchestrator/model/unit_cube.h"

namespace sweep {

// A Gaussian process over the unit cube: a Matérn 5/2 kernel with a length scale for each dimension, a
// constant mean, and noise. Unordered choices are equally far from each other. Values should be standardised.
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

  // Fits the length scales, the variance and the noise to the data (a maximum a posteriori estimate), and
  // conditions on it. The cube must outlive the process.
  GaussianProcess(const UnitCube& cube, const TrainingData& data);
  ~GaussianProcess();

  // Replaces the data without fitting the kernel's parameters again.
  void condition_on(const TrainingData& data);

  std::vector<Prediction> predict(const std::vector<UnitVector>& inputs) const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace sweep
