#pragma once

#include <span>

#include "worker/nn/matrix.h"

namespace worker {

enum class Loss { kCrossEntropy, kSquaredError };

// Sums over rows. `metric` counts right answers under cross-entropy, and adds up absolute errors otherwise.
struct Score {
  double loss = 0;
  double metric = 0;

  Score& operator+=(const Score& other) {
    loss += other.loss;
    metric += other.metric;
    return *this;
  }
};

// Scores outputs (logits, or one number a row) against targets (class indices, or numbers), and writes
// the gradient of the mean loss, which has the shape and stride of the outputs.
Score score(Loss loss, const Matrix& outputs, std::span<const float> targets, float* gradient);

}  // namespace worker
