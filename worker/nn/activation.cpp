#include "worker/nn/activation.h"

#include <cmath>
#include <numbers>

#include "worker/base/vectorise.h"

namespace worker {
namespace {

constexpr float kLeakySlope = 0.2F;
constexpr float kSeluAlpha = 1.67326324F;
constexpr float kSeluScale = 1.05070098F;
constexpr float kInverseSqrt2 = 1 / std::numbers::sqrt2_v<float>;
constexpr float kInverseSqrt2Pi = std::numbers::inv_sqrtpi_v<float> * kInverseSqrt2;

struct Point {
  float value;
  float slope;
};

WORKER_VECTORISED void rectify(float* values, float* slopes, std::size_t count, float negative_slope) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    slopes[i] = values[i] > 0 ? 1 : negative_slope;
    values[i] *= slopes[i];
  }
}

float logistic(float x) {
  return 1 / (1 + std::exp(-x));
}

Point scaled_elu(float x, float alpha, float scale) {
  if (x > 0) return {scale * x, scale};
  const float slope = scale * alpha * std::exp(x);
  return {slope - scale * alpha, slope};
}

Point elu(float x) {
  return scaled_elu(x, 1, 1);
}

Point selu(float x) {
  return scaled_elu(x, kSeluAlpha, kSeluScale);
}

Point gelu(float x) {
  const float share = (1 + std::erf(x * kInverseSqrt2)) / 2;
  return {x * share, share + x * kInverseSqrt2Pi * std::exp(-x * x / 2)};
}

Point silu(float x) {
  const float share = logistic(x);
  return {x * share, share * (1 + x * (1 - share))};
}

// Through exp, which the C library computes several times faster than tanh.
Point hyperbolic_tangent(float x) {
  const float value = 2 * logistic(2 * x) - 1;
  return {value, 1 - value * value};
}

Point sigmoid(float x) {
  const float value = logistic(x);
  return {value, value * (1 - value)};
}

template <Point (*kFunction)(float)>
void apply(std::span<float> values, float* slopes) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Point point = kFunction(values[i]);
    values[i] = point.value;
    slopes[i] = point.slope;
  }
}

}  // namespace

void activate(Activation activation, std::span<float> values, float* slopes) {
  switch (activation) {
    case Activation::kRelu:
      return rectify(values.data(), slopes, values.size(), 0);
    case Activation::kLeakyRelu:
      return rectify(values.data(), slopes, values.size(), kLeakySlope);
    case Activation::kLinear:
      return rectify(values.data(), slopes, values.size(), 1);
    case Activation::kElu:
      return apply<elu>(values, slopes);
    case Activation::kSelu:
      return apply<selu>(values, slopes);
    case Activation::kGelu:
      return apply<gelu>(values, slopes);
    case Activation::kSilu:
      return apply<silu>(values, slopes);
    case Activation::kTanh:
      return apply<hyperbolic_tangent>(values, slopes);
    case Activation::kSigmoid:
      return apply<sigmoid>(values, slopes);
  }
}

}  // namespace worker
