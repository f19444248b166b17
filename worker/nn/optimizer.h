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
struct Step {
  static constexpr double kBeta1 = 0.9;
  static constexpr double kBeta2 = 0.999;
  static constexpr float kEpsilon = 1e-7F;

  float* parameters;
  float* means;    // Adam's, of the gradient; or the velocities; or null for plain SGD.
  float* squares;  // Adam's alone.
  float rate;
  float momentum;

  // Moves the parameters from `offset` on.
  template <std::size_t kCount>
  WORKER_INLINE void move(std::size_t offset, const float* gradient) const {
    float* const moved = parameters + offset;
    if (squares != nullptr) {  // NOLINT(bugprone-branch-clone): it does not see past the pragmas
#pragma omp simd
      for (std::size_t i = 0; i < kCount; ++i) {
        float& mean = means[offset + i];
        float& square = squares[offset + i];
        mean += (gradient[i] - mean) * static_cast<float>(1 - kBeta1);
        square += (gradient[i] * gradient[i] - square) * static_cast<float>(1 - kBeta2);
        moved[i] -= mean * rate / (std::sqrt(square) + kEpsilon);
      }
    } else if (means != nullptr) {
#pragma omp simd
      for (std::size_t i = 0; i < kCount; ++i)
        moved[i] += means[offset + i] = means[offset + i] * momentum - gradient[i] * rate;
    } else {
#pragma omp simd
      for (std::size_t i = 0; i < kCount; ++i) moved[i] -= gradient[i] * rate;
    }
  }
};

class Optimizer {
 public:
  // `parameters` must outlive the optimizer.
  Optimizer(const OptimizerSpec& spec, std::span<float> parameters);

  // Steps count from 1.
  Step step(std::uint64_t number);

  // What it remembers between steps.
  std::span<float> state() { return state_; }

 private:
  OptimizerSpec spec_;
  std::span<float> parameters_;
  Floats state_;
};

}  // namespace worker
