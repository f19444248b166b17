#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "worker/nn/activation.h"
#include "worker/nn/dense.h"
#include "worker/nn/matrix.h"
#include "worker/nn/optimizer.h"

namespace worker {

struct NetworkSpec {
  std::vector<std::size_t> units;  // Of each hidden layer.
  Activation activation = Activation::kRelu;
  double dropout = 0;  // After each hidden layer.
};

// A multilayer perceptron: hidden Dense layers with dropout, then a Dense layer with no activation. It owns
// its parameters, and is not thread-safe.
class Network {
 public:
  // Starts with Glorot-uniform weights and zero biases. `max_rows` is the largest batch size that will be
  // used. Throws InputError if the network would be too large.
  Network(const NetworkSpec& spec, std::size_t inputs, std::size_t outputs, std::size_t max_rows,
          std::uint64_t seed);

  // The outputs stay valid until the next call. Dropout applies, with that step's masks, when
  // `training_step` is given.
  Matrix forward(const Matrix& inputs, std::optional<std::uint64_t> training_step = std::nullopt);

  // The caller writes the gradient of the outputs here, in their shape, before it calls `backward`.
  float* output_gradient() { return layers_.back().gradient.data(); }

  // Backpropagates and updates the parameters. `inputs` must be those of the latest call to `forward`.
  void backward(const Matrix& inputs, const OptimizerStep& step);

  // The parameter array in its internal layout, which includes padding. `parameter_count` excludes padding.
  std::span<float> parameters() { return parameters_; }
  std::size_t parameter_count() const { return parameter_count_; }

  struct Weights {
    std::vector<float> kernel;  // Inputs × units, as in Keras.
    std::vector<float> bias;
  };
  Weights weights(std::size_t layer) const;
  std::size_t layer_count() const { return layers_.size(); }
  std::size_t units(std::size_t layer) const { return layers_[layer].dense.units(); }
  Activation activation() const { return activation_; }

 private:
  struct Layer {
    Dense dense;
    Floats values;
    Floats derivatives;  // Of the activation and dropout combined.
    Floats gradient;

    Matrix outputs(std::size_t rows) const { return {values.data(), rows, dense.units(), dense.stride()}; }
  };

  Activation activation_;
  double dropout_;
  std::uint64_t seed_;
  std::vector<Layer> layers_;
  Floats parameters_;
  std::size_t parameter_count_ = 0;
};

}  // namespace worker
