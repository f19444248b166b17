#include "orchestrator/search/surrogate.h"

#include <algorithm>
#include <cmath>

namespace sweep {
namespace {

GaussianProcess::TrainingData make_training_data(const std::vector<const Observation*>& points,
                                                 const std::vector<double>& values, std::size_t max_points) {
  std::vector<const Observation*> kept;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!std::isnan(values[i])) kept.push_back(points[i]);
  }
  subsample(kept, max_points);
  GaussianProcess::TrainingData data;
  for (std::size_t i = 0; i < points.size() && data.inputs.size() < kept.size(); ++i) {
    if (points[i] != kept[data.inputs.size()]) continue;
    data.inputs.push_back(points[i]->unit_vector);
    data.values.push_back(values[i]);
  }
  return data;
}

}  // namespace

std::vector<UnitVector> unit_vectors_of(const std::vector<const Observation*>& points) {
  std::vector<UnitVector> inputs(points.size());
  std::ranges::transform(points, inputs.begin(), &Observation::unit_vector);
  return inputs;
}

Surrogate::Surrogate(const UnitCube& cube, const std::vector<const Observation*>& points,
                     const std::vector<double>& values, std::size_t max_points, const Surrogate* trend)
    : trend_(trend) {
  const std::vector<double> rest = without_trend(points, values);
  process_.emplace(cube, make_training_data(points, rest, max_points / 2));
  data_ = make_training_data(points, rest, max_points);
  if (data_.inputs.size() > max_points / 2) process_->condition_on(data_);
}

// Fits the slope by least squares, starting from the belief that the trend is mostly right.
std::vector<double> Surrogate::without_trend(const std::vector<const Observation*>& points,
                                             std::vector<double> values) {
  constexpr double kPriorSlope = 0.7;
  constexpr double kPriorWeight = 2;
  if (trend_ == nullptr) return values;
  const std::vector<Prediction> expected = trend_->predict(unit_vectors_of(points));
  double count = 0;
  double sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) continue;
    ++count;
    sum += expected[i].mean;
  }
  double products = kPriorWeight * kPriorSlope;
  double squares = kPriorWeight;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) continue;
    const double centred = expected[i].mean - sum / count;
    products += centred * values[i];
    squares += centred * centred;
  }
  slope_ = std::max(0.0, products / squares);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] -= slope_ * expected[i].mean;
  return values;
}

void Surrogate::assume_as_predicted(const std::vector<const Observation*>& points) {
  if (points.empty()) return;
  const std::vector<UnitVector> inputs = unit_vectors_of(points);
  for (const Prediction& prediction : process_->predict(inputs)) data_.values.push_back(prediction.mean);
  data_.inputs.insert(data_.inputs.end(), inputs.begin(), inputs.end());
  process_->condition_on(data_);
}

std::vector<Surrogate::Prediction> Surrogate::predict(const std::vector<UnitVector>& inputs) const {
  std::vector<Prediction> predictions = process_->predict(inputs);
  if (slope_ == 0) return predictions;
  for (std::size_t i = 0; const Prediction& expected : trend_->predict(inputs))
    predictions[i++].mean += slope_ * expected.mean;
  return predictions;
}

}  // namespace sweep
