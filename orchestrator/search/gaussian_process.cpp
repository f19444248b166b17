#include "orchestrator/search/gaussian_process.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

namespace sweep {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

struct KernelParameters {
  static constexpr double kMinNoise = 1e-6;

  VectorXd weights;  // 1 / length^2
  double variance = 1;
  double noise = kMinNoise;

  // `logs` has the logarithms of the length scales, then of the variance, then of the noise.
  explicit KernelParameters(const VectorXd& logs)
      : weights((-2 * logs.head(logs.size() - 2)).array().exp()),
        variance(std::exp(logs[logs.size() - 2])),
        noise(kMinNoise + std::exp(logs[logs.size() - 1])) {}
};

namespace {

constexpr int kFittingSteps = 30;

// Makes a row for each input and a column for each dimension. An absent parameter becomes 0.5 in an ordered
// dimension, and an extra choice in an unordered one.
MatrixXd to_matrix(const UnitCube& cube, const std::vector<UnitVector>& inputs) {
  MatrixXd matrix(inputs.size(), cube.size());
  for (Index row = 0; const UnitVector& unit_vector : inputs) {
    for (Index column = 0; const Dimension& dimension : cube.dimensions()) {
      const double unit_value = unit_vector[static_cast<std::size_t>(column)];
      matrix(row, column++) = !std::isnan(unit_value) ? unit_value : dimension.is_ordered() ? 0.5 : -1;
    }
    ++row;
  }
  return matrix;
}

// The squared distances from one coordinate to many.
template <typename Column>
ArrayXd squared_distances_to(const Dimension& dimension, const Column& column, double unit_value) {
  constexpr double kBetweenChoices = 0.5;
  if (dimension.is_ordered()) return (column.array() - unit_value).square();
  return (column.array() != unit_value).template cast<double>() * kBetweenChoices;
}

ArrayXd matern(const ArrayXd& squared_distances) {
  const ArrayXd r = (5 * squared_distances).sqrt();
  return (1 + r + r.square() / 3) * (-r).exp();
}

// The log posterior of the kernel's parameters. Fitting needs only its gradient with respect to their logs.
class LogPosterior {
 public:
  LogPosterior(const UnitCube& cube, const GaussianProcess::TrainingData& data)
      : count_(std::ssize(data.values)),
        values_(VectorXd::Map(data.values.data(), count_)),
        squared_distances_(count_ * (count_ - 1) / 2, cube.size()),
        prior_mean_(cube.size() + 2),
        prior_stddev_(cube.size() + 2) {
    const MatrixXd inputs = to_matrix(cube, data.inputs);
    for (Index d = 0; const Dimension& dimension : cube.dimensions()) {
      for_each_column([&](Index j, Index first, Index length) {
        squared_distances_.col(d).segment(first, length) =
            squared_distances_to(dimension, inputs.col(d).tail(length), inputs(j, d));
      });
      ++d;
    }
    // Distances grow with the square root of the number of dimensions, so the prior length scales do too.
    const Index dimensions = squared_distances_.cols();
    prior_mean_ << VectorXd::Constant(dimensions, std::log(0.4 * std::sqrt(static_cast<double>(dimensions)))),
        0, -6;
    prior_stddev_ << VectorXd::Constant(dimensions, 1), 1, 3;
  }

  const VectorXd& start() const { return prior_mean_; }

  VectorXd gradient(const VectorXd& logs) const {
    const KernelParameters parameters(logs);
    const ArrayXd r = (5 * (squared_distances_ * parameters.weights).array()).sqrt();
    const ArrayXd decay = parameters.variance * (-r).exp();
    const ArrayXd covariances = (1 + r + r.square() / 3) * decay;
    MatrixXd kernel = MatrixXd::Identity(count_, count_) * (parameters.variance + parameters.noise);
    for_each_column([&](Index j, Index first, Index length) {
      kernel.col(j).tail(length) = covariances.segment(first, length);
    });

    const MatrixXd inverse = kernel.llt().solve(MatrixXd::Identity(count_, count_));
    const VectorXd inverse_times_ones = inverse.rowwise().sum();
    const VectorXd alpha =
        inverse * values_ - inverse_times_ones * (inverse_times_ones.dot(values_) / inverse_times_ones.sum());
    ArrayXd slopes(r.size());  // derivatives of the log likelihood by each pair's covariance
    for_each_column([&](Index j, Index first, Index length) {
      slopes.segment(first, length) = alpha.tail(length) * alpha[j] - inverse.col(j).tail(length);
    });
    const double diagonal_slope = (alpha.squaredNorm() - inverse.trace()) / 2;

    VectorXd gradient(logs.size());
    gradient << (squared_distances_.transpose() * (slopes * decay * (1 + r) * 5 / 3).matrix())
                    .cwiseProduct(parameters.weights),
        (slopes * covariances).sum() + diagonal_slope * parameters.variance,
        diagonal_slope * (parameters.noise - KernelParameters::kMinNoise);
    return gradient - ((logs - prior_mean_).array() / prior_stddev_.array().square()).matrix();
  }

 private:
  // Pairs of points are stored as the lower triangle of a matrix, column by column. Calls `visit` with each
  // column, the index of its first pair, and its number of pairs.
  template <typename Visit>
  void for_each_column(Visit visit) const {
    for (Index j = 0, first = 0; j + 1 < count_; first += count_ - ++j) visit(j, first, count_ - j - 1);
  }

  Index count_;
  VectorXd values_;
  MatrixXd squared_distances_;  // a row for each pair
  VectorXd prior_mean_;
  VectorXd prior_stddev_;
};

// Gradient ascent by Rprop: each parameter has its own step size, which grows while the slope keeps its sign.
KernelParameters fit_kernel_parameters(const LogPosterior& posterior) {
  VectorXd logs = posterior.start();
  ArrayXd steps = ArrayXd::Constant(logs.size(), 0.3);
  ArrayXd previous_slope = ArrayXd::Zero(logs.size());
  for (int round = 0; round < kFittingSteps && steps.maxCoeff() > 0.04; ++round) {
    ArrayXd slope = posterior.gradient(logs);
    if (!slope.allFinite()) break;
    for (Index i = 0; i < logs.size(); ++i) {
      const double agreement = slope[i] * previous_slope[i];
      steps[i] = std::min(1.0, steps[i] * (agreement > 0 ? 1.25 : agreement < 0 ? 0.5 : 1));
      if (agreement < 0) slope[i] = 0;
    }
    logs = (logs.array() + slope.sign() * steps).min(6).max(-16);
    previous_slope = slope;
  }
  return KernelParameters(logs);
}

}  // namespace

struct GaussianProcess::Impl {
  const UnitCube& cube;
  KernelParameters parameters;
  MatrixXd inputs;
  Eigen::LLT<MatrixXd> factor;
  VectorXd alpha;
  double mean = 0;

  // Has a row for each training input and a column for each row of `others`.
  MatrixXd covariances(const MatrixXd& others) const {
    MatrixXd result(inputs.rows(), others.rows());
    for (Index j = 0; j < others.rows(); ++j) {
      ArrayXd distances = ArrayXd::Zero(inputs.rows());
      for (Index d = 0; const Dimension& dimension : cube.dimensions()) {
        distances += parameters.weights[d] * squared_distances_to(dimension, inputs.col(d), others(j, d));
        ++d;
      }
      result.col(j) = parameters.variance * matern(distances);
    }
    return result;
  }
};

GaussianProcess::GaussianProcess(const UnitCube& cube, const TrainingData& data)
    : impl_(std::make_unique<Impl>(Impl{cube, fit_kernel_parameters(LogPosterior(cube, data))})) {
  condition_on(data);
}

GaussianProcess::~GaussianProcess() = default;

void GaussianProcess::condition_on(const TrainingData& data) {
  Impl& impl = *impl_;
  impl.inputs = to_matrix(impl.cube, data.inputs);
  MatrixXd kernel = impl.covariances(impl.inputs);
  kernel.diagonal().array() += impl.parameters.noise;
  impl.factor.compute(kernel);
  const VectorXd values = VectorXd::Map(data.values.data(), std::ssize(data.values));
  // Use the maximum-likelihood mean, in which a cluster of nearby good points counts about as much as one.
  const VectorXd inverse_times_ones = impl.factor.solve(VectorXd::Ones(values.size()));
  impl.mean = inverse_times_ones.dot(values) / inverse_times_ones.sum();
  impl.alpha = impl.factor.solve(values) - inverse_times_ones * impl.mean;
}

std::vector<GaussianProcess::Prediction> GaussianProcess::predict(
    const std::vector<UnitVector>& inputs) const {
  if (inputs.empty()) return {};
  MatrixXd covariances = impl_->covariances(to_matrix(impl_->cube, inputs));
  const VectorXd means = covariances.transpose() * impl_->alpha;
  impl_->factor.matrixL().solveInPlace(covariances);
  std::vector<Prediction> predictions;
  for (Index j = 0; j < means.size(); ++j) {
    const double variance = impl_->parameters.variance - covariances.col(j).squaredNorm();
    predictions.push_back({impl_->mean + means[j], std::sqrt(std::max(variance, 1e-12))});
  }
  return predictions;
}

}  // namespace sweep
