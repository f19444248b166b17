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

struct ValueAndDerivative {
  float value;
  float derivative;
};

WORKER_VECTORISED void rectify(float* values, float* derivatives, std::size_t count, float negative_slope) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    derivatives[i] = values[i] > 0 ? 1 : negative_slope;
    values[i] *= derivatives[i];
  }
}

float logistic(float x) {
  return 1 / (1 + std::exp(-x));
}

ValueAndDerivative scaled_elu(float x, float alpha, float scale) {
  if (x > 0) return {scale * x, scale};
  const float derivative = scale * alpha * std::exp(x);
  return {derivative - scale * alpha, derivative};
}

ValueAndDerivative elu(float x) {
  return scaled_elu(x, 1, 1);
}

ValueAndDerivative selu(float x) {
  return scaled_elu(x, kSeluAlpha, kSeluScale);
}

ValueAndDerivative gelu(float x) {
  const float gate = (1 + std::erf(x * kInverseSqrt2)) / 2;
  return {x * gate, gate + x * kInverseSqrt2Pi * std::exp(-x * x / 2)};
}

ValueAndDerivative silu(float x) {
  const float gate = logistic(x);
  return {x * gate, gate * (1 + x * (1 - gate))};
}

// Uses exp, which the C library computes several times faster than tanh.
ValueAndDerivative hyperbolic_tangent(float x) {
  const float value = 2 * logistic(2 * x) - 1;
  return {value, 1 - value * value};
}

ValueAndDerivative sigmoid(float x) {
  const float value = logistic(x);
  return {value, value * (1 - value)};
}

template <ValueAndDerivative (*kFunction)(float)>
void apply(std::span<float> values, float* derivatives) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const ValueAndDerivative result = kFunction(values[i]);
    values[i] = result.value;
    derivatives[i] = result.derivative;
  }
}

}  // namespace

void activate(Activation activation, std::span<float> values, float* derivatives) {
  switch (activation) {
    case Activation::kRelu:
      return rectify(values.data(), derivatives, values.size(), 0);
    case Activation::kLeakyRelu:
      return rectify(values.data(), derivatives, values.size(), kLeakySlope);
    case Activation::kLinear:
      return rectify(values.data(), derivatives, values.size(), 1);
    case Activation::kElu:
      return apply<elu>(values, derivatives);
    case Activation::kSelu:
      return apply<selu>(values, derivatives);
    case Activation::kGelu:
      return apply<gelu>(values, derivatives);
    case Activation::kSilu:
      return apply<silu>(values, derivatives);
    case Activation::kTanh:
      return apply<hyperbolic_tangent>(values, derivatives);
    case Activation::kSigmoid:
      return apply<sigmoid>(values, derivatives);
  }
}

}  // namespace worker
