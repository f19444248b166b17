#pragma once

#include <span>

#include "worker/nn/matrix.h"

namespace worker {

enum class Loss { kCrossEntropy, kSquaredError };

// Sums over rows. `metric` is the number of correct predictions, or the total absolute error in regression.
struct LossSums {
  double loss = 0;
  double metric = 0;

  LossSums& operator+=(const LossSums& other) {
    loss += other.loss;
    metric += other.metric;
    return *this;
  }
};

// Compares outputs (logits, or one number per row) with targets (class indices, or numbers), and writes
// the gradient of the mean loss, which has the shape and stride of the outputs.
LossSums compute_loss(Loss loss, const Matrix& outputs, std::span<const float> targets, float* gradient);

}  // namespace worker
