#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "worker/base/vectorise.h"
#include "worker/nn/matrix.h"

namespace worker {

enum class OptimizerKind { kAdam, kSgd };
inline constexpr std::array<std::string_view, 2> kOptimizerNames{"adam", "sgd"};

struct OptimizerSpec {
  OptimizerKind kind = OptimizerKind::kAdam;
  double learning_rate = 0.001;
  double momentum = 0;
};

// One step of an optimizer, by Keras's formulas. It is in a header so that the kernels can inline it.
struct OptimizerStep {
  static constexpr double kBeta1 = 0.9;
  static constexpr double kBeta2 = 0.999;
  static constexpr float kEpsilon = 1e-7F;

  float* parameters;
  float* first_moments;   // For SGD these are the velocities, or null without momentum.
  float* second_moments;  // Null for SGD.
  float rate;             // For Adam this includes the bias correction.
  float momentum;

  // Updates the kCount parameters that start at `offset`.
  template <std::size_t kCount>
  WORKER_INLINE void apply(std::size_t offset, const float* gradient) const {
    float* const weights = parameters + offset;
    if (second_moments != nullptr) {  // NOLINT(bugprone-branch-clone): it does not see past the pragmas
#pragma omp simd
      for (std::size_t i = 0; i < kCount; ++i) {
        float& m = first_moments[offset + i];
        float& v = second_moments[offset + i];
        m += (gradient[i] - m) * static_cast<float>(1 - kBeta1);
        v += (gradient[i] * gradient[i] - v) * static_cast<float>(1 - kBeta2);
        weights[i] -= m * rate / (std::sqrt(v) + kEpsilon);
      }
    } else if (first_moments != nullptr) {
#pragma omp simd
      for (std::size_t i = 0; i < kCount; ++i)
        weights[i] += first_moments[offset + i] = first_moments[offset + i] * momentum - gradient[i] * rate;
    } else {
#pragma omp simd
      for (std::size_t i = 0; i < kCount; ++i) weights[i] -= gradient[i] * rate;
    }
  }
};

// Adam or SGD. It owns the moments or velocities, and each OptimizerStep points into them.
class Optimizer {
 public:
  // `parameters` must outlive the optimizer.
  Optimizer(const OptimizerSpec& spec, std::span<float> parameters);

  // Steps count from 1.
  OptimizerStep step(std::uint64_t number);

  // The moments or velocities, for checkpoints.
  std::span<float> state() { return state_; }

 private:
  OptimizerSpec spec_;
  std::span<float> parameters_;
  Floats state_;
};

}  // namespace worker
