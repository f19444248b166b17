#pragma once

#include <array>
#include <span>
#include <string_view>

namespace worker {

enum class Activation { kRelu, kLeakyRelu, kElu, kSelu, kGelu, kSilu, kTanh, kSigmoid, kLinear };

// Keras's names, in the order of the enumeration.
inline constexpr std::array<std::string_view, 9> kActivationNames{
    "relu", "leaky_relu", "elu", "selu", "gelu", "silu", "tanh", "sigmoid", "linear"};

// Applies the activation in place, and writes its derivative at each value to `derivatives`. NaN stays NaN.
void activate(Activation activation, std::span<float> values, float* derivatives);

}  // namespace worker
