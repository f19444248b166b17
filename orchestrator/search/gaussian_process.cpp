#include "orchestrator/search/gaussian_process.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

namespace sweep {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

struct Scales {
  static constexpr double kLeastNoise = 1e-6;

  VectorXd weights;  // 1 / length^2
  double variance = 1;
  double noise = kLeastNoise;

  // From the logarithms of the lengths, the variance and the noise.
  explicit Scales(const VectorXd& logs)
      : weights((-2 * logs.head(logs.size() - 2)).array().exp()),
        variance(std::exp(logs[logs.size() - 2])),
        noise(kLeastNoise + std::exp(logs[logs.size() - 1])) {}
};

namespace {

constexpr int kFittingSteps = 30;

// A column for each dimension. An absent parameter sits in the middle, or is a choice of its own.
MatrixXd matrix_of(const Cube& cube, const std::vector<UnitVector>& places) {
  MatrixXd matrix(places.size(), cube.size());
  for (Index row = 0; const UnitVector& units : places) {
    for (Index column = 0; const Dimension& dimension : cube.dimensions()) {
      const double unit = units[static_cast<std::size_t>(column)];
      matrix(row, column++) = !std::isnan(unit) ? unit : dimension.is_ordered() ? 0.5 : -1;
    }
    ++row;
  }
  return matrix;
}

// The squared distances from one coordinate to many.
template <typename Column>
ArrayXd gaps_to(const Dimension& dimension, const Column& column, double unit) {
  constexpr double kBetweenChoices = 0.5;
  if (dimension.is_ordered()) return (column.array() - unit).square();
  return (column.array() != unit).template cast<double>() * kBetweenChoices;
}

ArrayXd matern(const ArrayXd& squared_distances) {
  const ArrayXd r = (5 * squared_distances).sqrt();
  return (1 + r + r.square() / 3) * (-r).exp();
}

// The gradient of the log posterior, by the logarithms of the scales.
class Posterior {
 public:
  Posterior(const Cube& cube, const GaussianProcess::Data& data)
      : count_(std::ssize(data.values)),
        values_(VectorXd::Map(data.values.data(), count_)),
        gaps_(count_ * (count_ - 1) / 2, cube.size()),
        prior_mean_(cube.size() + 2),
        prior_deviation_(cube.size() + 2) {
    const MatrixXd places = matrix_of(cube, data.places);
    for (Index d = 0; const Dimension& dimension : cube.dimensions()) {
      each_column([&](Index j, Index first, Index length) {
        gaps_.col(d).segment(first, length) = gaps_to(dimension, places.col(d).tail(length), places(j, d));
      });
      ++d;
    }
    // Distances grow with the root of the dimensions, and so should the lengths that are expected.
    const Index dimensions = gaps_.cols();
    prior_mean_ << VectorXd::Constant(dimensions, std::log(0.4 * std::sqrt(static_cast<double>(dimensions)))),
        0, -6;
    prior_deviation_ << VectorXd::Constant(dimensions, 1), 1, 3;
  }

  const VectorXd& start() const { return prior_mean_; }

  VectorXd gradient(const VectorXd& logs) const {
    const Scales scales(logs);
    const ArrayXd r = (5 * (gaps_ * scales.weights).array()).sqrt();
    const ArrayXd decay = scales.variance * (-r).exp();
    const ArrayXd covariances = (1 + r + r.square() / 3) * decay;
    MatrixXd kernel = MatrixXd::Identity(count_, count_) * (scales.variance + scales.noise);
    each_column([&](Index j, Index first, Index length) {
      kernel.col(j).tail(length) = covariances.segment(first, length);
    });

    const MatrixXd inverse = kernel.llt().solve(MatrixXd::Identity(count_, count_));
    const VectorXd pull = inverse.rowwise().sum();
    const VectorXd alpha = inverse * values_ - pull * (pull.dot(values_) / pull.sum());
    ArrayXd slopes(r.size());  // of the log likelihood, by each pair's covariance
    each_column([&](Index j, Index first, Index length) {
      slopes.segment(first, length) = alpha.tail(length) * alpha[j] - inverse.col(j).tail(length);
    });
    const double diagonal_slope = (alpha.squaredNorm() - inverse.trace()) / 2;

    VectorXd gradient(logs.size());
    gradient
        << (gaps_.transpose() * (slopes * decay * (1 + r) * 5 / 3).matrix()).cwiseProduct(scales.weights),
        (slopes * covariances).sum() + diagonal_slope * scales.variance,
        diagonal_slope * (scales.noise - Scales::kLeastNoise);
    return gradient - ((logs - prior_mean_).array() / prior_deviation_.array().square()).matrix();
  }

 private:
  // The pairs are those below the diagonal, column by column.
  template <typename Visit>
  void each_column(Visit visit) const {
    for (Index j = 0, first = 0; j + 1 < count_; first += count_ - ++j) visit(j, first, count_ - j - 1);
  }

  Index count_;
  VectorXd values_;
  MatrixXd gaps_;  // a row for each pair
  VectorXd prior_mean_;
  VectorXd prior_deviation_;
};

// Resilient propagation: each scale has a step of its own, which grows while the slope keeps its sign.
Scales most_probable_scales(const Posterior& posterior) {
  VectorXd logs = posterior.start();
  ArrayXd steps = ArrayXd::Constant(logs.size(), 0.3);
  ArrayXd earlier = ArrayXd::Zero(logs.size());
  for (int round = 0; round < kFittingSteps && steps.maxCoeff() > 0.04; ++round) {
    ArrayXd slope = posterior.gradient(logs);
    if (!slope.allFinite()) break;
    for (Index i = 0; i < logs.size(); ++i) {
      const double agreement = slope[i] * earlier[i];
      steps[i] = std::min(1.0, steps[i] * (agreement > 0 ? 1.25 : agreement < 0 ? 0.5 : 1));
      if (agreement < 0) slope[i] = 0;
    }
    logs = (logs.array() + slope.sign() * steps).min(6).max(-16);
    earlier = slope;
  }
  return Scales(logs);
}

}  // namespace

struct GaussianProcess::State {
  const Cube& cube;
  Scales scales;
  MatrixXd places;
  Eigen::LLT<MatrixXd> factor;
  VectorXd alpha;
  double mean = 0;

  // A column for each of `others`.
  MatrixXd covariances(const MatrixXd& others) const {
    MatrixXd result(places.rows(), others.rows());
    for (Index j = 0; j < others.rows(); ++j) {
      ArrayXd distances = ArrayXd::Zero(places.rows());
      for (Index d = 0; const Dimension& dimension : cube.dimensions()) {
        distances += scales.weights[d] * gaps_to(dimension, places.col(d), others(j, d));
        ++d;
      }
      result.col(j) = scales.variance * matern(distances);
    }
    return result;
  }
};

GaussianProcess::GaussianProcess(const Cube& cube, const Data& data)
    : state_(std::make_unique<State>(State{cube, most_probable_scales(Posterior(cube, data))})) {
  condition_on(data);
}

GaussianProcess::~GaussianProcess() = default;

void GaussianProcess::condition_on(const Data& data) {
  State& state = *state_;
  state.places = matrix_of(state.cube, data.places);
  MatrixXd kernel = state.covariances(state.places);
  kernel.diagonal().array() += state.scales.noise;
  state.factor.compute(kernel);
  const VectorXd values = VectorXd::Map(data.values.data(), std::ssize(data.values));
  // The most likely mean, in which a cluster of good points counts as about one.
  const VectorXd pull = state.factor.solve(VectorXd::Ones(values.size()));
  state.mean = pull.dot(values) / pull.sum();
  state.alpha = state.factor.solve(values) - pull * state.mean;
}

std::vector<GaussianProcess::Belief> GaussianProcess::predict(const std::vector<UnitVector>& places) const {
  if (places.empty()) return {};
  MatrixXd covariances = state_->covariances(matrix_of(state_->cube, places));
  const VectorXd means = covariances.transpose() * state_->alpha;
  state_->factor.matrixL().solveInPlace(covariances);
  std::vector<Belief> beliefs;
  for (Index j = 0; j < means.size(); ++j) {
    const double variance = state_->scales.variance - covariances.col(j).squaredNorm();
    beliefs.push_back({state_->mean + means[j], std::sqrt(std::max(variance, 1e-12))});
  }
  return beliefs;
}

}  // namespace sweep
