#pragma once

#include <array>
#include <span>
#include <string_view>

namespace worker {

enum class Activation { kRelu, kLeakyRelu, kElu, kSelu, kGelu, kSilu, kTanh, kSigmoid, kLinear };

// Keras's names, in the order of the enumeration.
inline constexpr std::array<std::string_view, 9> kActivationNames{
    "relu", "leaky_relu", "elu", "selu", "gelu", "silu", "tanh", "sigmoid", "linear"};

// Replaces each value by its activation, and writes the derivative there to `slopes`. NaN stays NaN.
void activate(Activation activation, std::span<float> values, float* slopes);

}  // namespace worker
