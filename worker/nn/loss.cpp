#include "worker/nn/loss.h"

#include <algorithm>
#include <cmath>

namespace worker {
namespace {

LossSums cross_entropy(std::span<const float> logits, std::size_t label, float row_weight, float* gradient) {
  const auto chosen = static_cast<std::size_t>(std::ranges::max_element(logits) - logits.begin());
  const float largest = logits[chosen];
  float sum = 0;
  for (std::size_t i = 0; i < logits.size(); ++i) sum += gradient[i] = std::exp(logits[i] - largest);
  const float scale = row_weight / sum;
  for (std::size_t i = 0; i < logits.size(); ++i) gradient[i] *= scale;
  gradient[label] -= row_weight;
  return {std::log(sum) + (largest - logits[label]), chosen == label ? 1.0 : 0.0};
}

LossSums squared_error(float output, float target, float row_weight, float* gradient) {
  const float error = output - target;
  *gradient = 2 * error * row_weight;
  return {error * error, std::abs(error)};
}

}  // namespace

LossSums compute_loss(Loss loss, const Matrix& outputs, std::span<const float> targets, float* gradient) {
  const float row_weight = 1 / static_cast<float>(outputs.rows);
  LossSums total;
  for (std::size_t row = 0; row < outputs.rows; ++row, gradient += outputs.stride) {
    const std::span values(outputs.data + row * outputs.stride, outputs.columns);
    total += loss == Loss::kCrossEntropy
                 ? cross_entropy(values, static_cast<std::size_t>(targets[row]), row_weight, gradient)
                 : squared_error(values[0], targets[row], row_weight, gradient);
  }
  return total;
}

}  // namespace worker
