#include "worker/nn/network.h"

#include <algorithm>
#include <cmath>

#include "worker/base/error.h"
#include "worker/base/random.h"
#include "worker/base/vectorise.h"
#include "worker/nn/dropout.h"

namespace worker {
namespace {

constexpr std::size_t kMaxParameters = 500'000'000;
constexpr std::size_t kMaxBatchValues = 500'000'000;

WORKER_VECTORISED void scale_each(float* values, const float* factors, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) values[i] *= factors[i];
}

}  // namespace

Network::Network(const NetworkSpec& spec, std::size_t inputs, std::size_t outputs, std::size_t max_rows,
                 std::uint64_t seed)
    : activation_(spec.activation), dropout_(spec.dropout), seed_(seed) {
  std::size_t values_per_row = inputs;
  for (std::size_t i = 0; i <= spec.units.size(); ++i) {
    const std::size_t units = i < spec.units.size() ? spec.units[i] : outputs;
    layers_.push_back({Dense(inputs, units, i == 0 ? 0 : layers_.back().dense.end())});
    parameter_count_ += (inputs + 1) * units;
    values_per_row += layers_.back().dense.stride();
    inputs = units;
  }
  if (layers_.back().dense.end() > kMaxParameters) {
    throw InputError("the network would have {} parameters, with padding; the limit is {}. Use fewer units",
                     layers_.back().dense.end(), kMaxParameters);
  }
  if (values_per_row * max_rows > kMaxBatchValues) {
    throw InputError("a batch of {} rows is too large for this network. Use a --batch_size of at most {}",
                     max_rows, kMaxBatchValues / values_per_row);
  }

  parameters_.resize(layers_.back().dense.end());
  RandomStream random(seed, StreamId::kWeights);
  for (auto& [dense, values, derivatives, gradient] : layers_) {
    for (Floats* each : {&values, &derivatives, &gradient}) each->resize(max_rows * dense.stride());
    const double limit = std::sqrt(6 / static_cast<double>(dense.inputs() + dense.units()));
    for (std::size_t input = 0; input < dense.inputs(); ++input) {
      for (std::size_t unit = 0; unit < dense.units(); ++unit) {
        parameters_[dense.position(input, unit)] = static_cast<float>((2 * random.uniform() - 1) * limit);
      }
    }
  }
}

Matrix Network::forward(const Matrix& inputs, std::optional<std::uint64_t> training_step) {
  RandomStream mask_keys(seed_, StreamId::kDropout, training_step.value_or(0));
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    Layer& layer = layers_[i];
    layer.dense.forward(i > 0 ? layers_[i - 1].outputs(inputs.rows) : inputs,
                        i > 0 ? layers_[i - 1].derivatives.data() : nullptr, parameters_.data(),
                        layer.values.data());
    if (i + 1 == layers_.size()) break;
    const std::span values(layer.values.data(), inputs.rows * layer.dense.stride());
    activate(activation_, values, layer.derivatives.data());
    if (training_step && dropout_ > 0)
      apply_dropout(dropout_, mask_keys.next(), values, layer.derivatives.data());
  }
  return layers_.back().outputs(inputs.rows);
}

void Network::backward(const Matrix& inputs, const OptimizerStep& step) {
  for (std::size_t i = layers_.size() - 1; i > 0; --i) {
    Layer& earlier = layers_[i - 1];
    const std::size_t count = inputs.rows * earlier.dense.stride();
    std::fill_n(earlier.gradient.data(), count, 0.0F);
    layers_[i].dense.backward(earlier.outputs(inputs.rows),
                              {layers_[i].gradient.data(), earlier.gradient.data(), step});
    scale_each(earlier.gradient.data(), earlier.derivatives.data(), count);
  }
  layers_[0].dense.backward(inputs, {layers_[0].gradient.data(), nullptr, step});
}

Network::Weights Network::weights(std::size_t layer) const {
  const Dense& dense = layers_[layer].dense;
  Weights weights;
  for (std::size_t input = 0; input <= dense.inputs(); ++input) {
    for (std::size_t unit = 0; unit < dense.units(); ++unit) {
      (input < dense.inputs() ? weights.kernel : weights.bias)
          .push_back(parameters_[dense.position(input, unit)]);
    }
  }
  return weights;
}

}  // namespace worker
