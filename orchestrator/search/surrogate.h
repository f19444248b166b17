#pragma once

#include "orchestrator/search/gaussian_process.h"
#include "orchestrator/search/ranked_observations.h"

namespace sweep {

// Predicts one quantity over the space, with a Gaussian process.
class Surrogate {
 public:
  using Prediction = GaussianProcess::Prediction;

  // `points` are best first, and have a value each; those whose value is NaN are left out. At least one must
  // remain. A process takes time cubic in its points, so it uses at most `max_points`, and fits its kernel to
  // half as many.
  //
  // `trend` may be null. Otherwise it predicts a related quantity, and is trusted as far as the values agree
  // with it. It must outlive this.
  Surrogate(const UnitCube& cube, const std::vector<const Observation*>& points,
            const std::vector<double>& values, std::size_t max_points, const Surrogate* trend = nullptr);

  // Takes the predictions at these points for their results, so that they no longer look worth exploring.
  void assume_as_predicted(const std::vector<const Observation*>& points);

  std::vector<Prediction> predict(const std::vector<UnitVector>& inputs) const;

  // Those that it has learned from, or assumed.
  const std::vector<UnitVector>& inputs() const { return data_.inputs; }

 private:
  std::vector<double> without_trend(const std::vector<const Observation*>& points,
                                    std::vector<double> values);

  const Surrogate* trend_;
  double slope_ = 0;                    // of the values against the trend
  GaussianProcess::TrainingData data_;  // with the trend taken out
  std::optional<GaussianProcess> process_;
};

std::vector<UnitVector> unit_vectors_of(const std::vector<const Observation*>& points);

}  // namespace sweep
