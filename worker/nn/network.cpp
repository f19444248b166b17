#include "worker/nn/network.h"

#include <algorithm>
#include <cmath>

#include "worker/base/error.h"
#include "worker/base/random.h"
#include "worker/base/vectorise.h"
#include "worker/nn/dropout.h"
#include "worker/nn/product.h"

namespace worker {
namespace {

constexpr std::size_t kMostParameters = 500'000'000;
constexpr std::size_t kMostBatchValues = 500'000'000;

WORKER_VECTORISED void add_row(float* sums, const float* row, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) sums[i] += row[i];
}

WORKER_VECTORISED void scale_each(float* values, const float* factors, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) values[i] *= factors[i];
}

}  // namespace

Network::Network(const NetworkSpec& spec, std::size_t inputs, std::size_t outputs, std::size_t most_rows,
                 std::uint64_t seed)
    : activation_(spec.activation), dropout_(spec.dropout), seed_(seed) {
  std::size_t parameter_count = 0;
  std::size_t values_per_row = inputs;
  std::size_t widest = 0;
  for (std::size_t i = 0; i <= spec.units.size(); ++i) {
    const std::size_t units = i < spec.units.size() ? spec.units[i] : outputs;
    layers_.push_back({i == 0 ? inputs : layers_.back().units, units, parameter_count});
    parameter_count = layers_.back().bias_offset() + units;
    values_per_row += units;
    widest = std::max(widest, units);
  }
  if (parameter_count > kMostParameters) {
    throw InputError("the network would have {} parameters; the limit is {}. Use fewer units",
                     parameter_count, kMostParameters);
  }
  if (values_per_row * most_rows > kMostBatchValues) {
    throw InputError("a batch of {} rows is too large for this network. Use a --batch_size of at most {}",
                     most_rows, kMostBatchValues / values_per_row);
  }

  parameters_.resize(parameter_count);
  gradient_.resize(most_rows * widest);
  earlier_gradient_.resize(most_rows * widest);
  bias_gradient_.resize(widest);
  Random random(seed, Stream::kWeights);
  for (Layer& layer : layers_) {
    layer.values.resize(most_rows * layer.units);
    layer.slopes.resize(most_rows * layer.units);
    const double limit = std::sqrt(6 / static_cast<double>(layer.inputs + layer.units));
    std::generate_n(&parameters_[layer.kernel_offset], layer.inputs * layer.units,
                    [&] { return static_cast<float>((2 * random.uniform() - 1) * limit); });
  }
}

Matrix Network::forward(const Matrix& inputs, std::optional<std::uint64_t> training_step) {
  Random mask_keys(seed_, Stream::kDropout, training_step.value_or(0));
  Matrix flow = inputs;
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    Layer& layer = layers_[i];
    const std::span values(layer.values.data(), inputs.rows * layer.units);
    multiply(flow, kernel(i), values.data());
    for (std::size_t row = 0; row < inputs.rows; ++row) {
      add_row(&values[row * layer.units], bias(i).data(), layer.units);
    }
    if (i + 1 < layers_.size()) {
      activate(activation_, values, layer.slopes.data());
      if (training_step && dropout_ > 0) drop_out(dropout_, mask_keys.next(), values, layer.slopes.data());
    }
    flow = {values.data(), inputs.rows, layer.units};
  }
  return flow;
}

void Network::backward(const Matrix& inputs, const float* output_gradient, Optimizer& optimizer) {
  const std::size_t rows = inputs.rows;
  for (std::size_t i = layers_.size(); i-- > 0;) {
    const Layer& layer = layers_[i];
    const Matrix gradient{i + 1 == layers_.size() ? output_gradient : gradient_.data(), rows, layer.units};

    // First, because it needs the kernel as it was in the forward pass.
    if (i > 0) {
      multiply(gradient, kernel(i).transpose(), earlier_gradient_.data());
      scale_each(earlier_gradient_.data(), layers_[i - 1].slopes.data(), rows * layer.inputs);
    }

    const Matrix layer_inputs = i > 0 ? Matrix{layers_[i - 1].values.data(), rows, layer.inputs} : inputs;
    multiply_in_pieces(layer_inputs.transpose(), gradient,
                       [&](std::size_t offset, std::span<const float> piece) {
                         optimizer.update(layer.kernel_offset + offset, piece);
                       });

    std::fill_n(bias_gradient_.begin(), layer.units, 0.0F);
    for (std::size_t row = 0; row < rows; ++row) {
      add_row(bias_gradient_.data(), gradient.data + row * layer.units, layer.units);
    }
    optimizer.update(layer.bias_offset(), {bias_gradient_.data(), layer.units});
    gradient_.swap(earlier_gradient_);
  }
}

Matrix Network::kernel(std::size_t layer) const {
  return {&parameters_[layers_[layer].kernel_offset], layers_[layer].inputs, layers_[layer].units};
}

std::span<const float> Network::bias(std::size_t layer) const {
  return {&parameters_[layers_[layer].bias_offset()], layers_[layer].units};
}

}  // namespace worker
