#include "worker/nn/optimizer.h"

#include <cmath>

#include "worker/base/vectorise.h"
#include "worker/nn/matrix.h"

namespace worker {
namespace {

constexpr double kBeta1 = 0.9;
constexpr double kBeta2 = 0.999;
constexpr float kEpsilon = 1e-7F;

WORKER_VECTORISED void adam_step(float* parameters, float* means, float* squares, const float* gradient,
                                 std::size_t count, float step_size) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    const float mean = means[i] + (gradient[i] - means[i]) * static_cast<float>(1 - kBeta1);
    const float square =
        squares[i] + (gradient[i] * gradient[i] - squares[i]) * static_cast<float>(1 - kBeta2);
    means[i] = mean;
    squares[i] = square;
    parameters[i] -= mean * step_size / (std::sqrt(square) + kEpsilon);
  }
}

WORKER_VECTORISED void sgd_step(float* parameters, const float* gradient, std::size_t count, float rate) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) parameters[i] -= gradient[i] * rate;
}

WORKER_VECTORISED void momentum_step(float* parameters, float* velocities, const float* gradient,
                                     std::size_t count, float rate, float momentum) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    velocities[i] = velocities[i] * momentum - gradient[i] * rate;
    parameters[i] += velocities[i];
  }
}

class Adam final : public Optimizer {
 public:
  Adam(const OptimizerSpec& spec, std::span<float> parameters)
      : parameters_(parameters), learning_rate_(spec.learning_rate), averages_(2 * parameters.size()) {}

  void begin_step(std::uint64_t step) override {
    const auto power = static_cast<double>(step);
    step_size_ = static_cast<float>(learning_rate_ * std::sqrt(1 - std::pow(kBeta2, power)) /
                                    (1 - std::pow(kBeta1, power)));
  }

  void update(std::size_t offset, std::span<const float> gradient) override {
    adam_step(&parameters_[offset], &averages_[offset], &averages_[parameters_.size() + offset],
              gradient.data(), gradient.size(), step_size_);
  }

  std::span<float> state() override { return averages_; }

 private:
  std::span<float> parameters_;
  double learning_rate_;
  Floats averages_;  // Of the gradient, then of its square.
  float step_size_ = 0;
};

class Sgd final : public Optimizer {
 public:
  Sgd(const OptimizerSpec& spec, std::span<float> parameters)
      : parameters_(parameters),
        learning_rate_(static_cast<float>(spec.learning_rate)),
        momentum_(static_cast<float>(spec.momentum)),
        velocities_(spec.momentum > 0 ? parameters.size() : 0) {}

  void update(std::size_t offset, std::span<const float> gradient) override {
    if (velocities_.empty()) {
      sgd_step(&parameters_[offset], gradient.data(), gradient.size(), learning_rate_);
    } else {
      momentum_step(&parameters_[offset], &velocities_[offset], gradient.data(), gradient.size(),
                    learning_rate_, momentum_);
    }
  }

  std::span<float> state() override { return velocities_; }

 private:
  std::span<float> parameters_;
  float learning_rate_;
  float momentum_;
  Floats velocities_;
};

}  // namespace

std::unique_ptr<Optimizer> make_optimizer(const OptimizerSpec& spec, std::span<float> parameters) {
  if (spec.kind == OptimizerKind::kAdam) return std::make_unique<Adam>(spec, parameters);
  return std::make_unique<Sgd>(spec, parameters);
}

}  // namespace worker
