#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "worker/nn/activation.h"
#include "worker/nn/matrix.h"
#include "worker/nn/optimizer.h"

namespace worker {

struct NetworkSpec {
  std::vector<std::size_t> units;  // Of each hidden layer.
  Activation activation = Activation::kRelu;
  double dropout = 0;  // After each hidden layer.
};

// Dense layers with dropout, and a last Dense layer with no activation. Used by one thread at a time.
class Network {
 public:
  // Glorot-uniform kernels and zero biases. Throws InputError when it would be too large.
  Network(const NetworkSpec& spec, std::size_t inputs, std::size_t outputs, std::size_t most_rows,
          std::uint64_t seed);

  // The outputs stay valid until the next call. Dropout applies, with that step's masks, when
  // `training_step` is given.
  Matrix forward(const Matrix& inputs, std::optional<std::uint64_t> training_step = std::nullopt);

  // Hands the optimizer the gradient for the latest forward pass, whose inputs these are.
  void backward(const Matrix& inputs, const float* output_gradient, Optimizer& optimizer);

  // Each layer's kernel, then its bias.
  std::span<float> parameters() { return parameters_; }
  std::size_t parameter_count() const { return parameters_.size(); }

  std::size_t layer_count() const { return layers_.size(); }
  Matrix kernel(std::size_t layer) const;  // Inputs × units, as in Keras.
  std::span<const float> bias(std::size_t layer) const;
  Activation activation() const { return activation_; }

 private:
  struct Layer {
    std::size_t inputs;
    std::size_t units;
    std::size_t kernel_offset;
    Floats values;
    Floats slopes;  // The derivative of activation and dropout together.

    std::size_t bias_offset() const { return kernel_offset + inputs * units; }
  };

  Activation activation_;
  double dropout_;
  std::uint64_t seed_;
  std::vector<Layer> layers_;
  Floats parameters_;
  Floats gradient_;
  Floats earlier_gradient_;
  Floats bias_gradient_;
};

}  // namespace worker
