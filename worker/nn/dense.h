#pragma once

#include <cstddef>
#include <vector>

#include "worker/nn/kernels.h"

namespace worker {

// A fully connected layer. It does not own its weights: they are in the network's parameter array, from
// `offset` on. It splits each pass into tiles for the kernels and threads. The units are padded to whole
// cache lines, and the weights of the padding are always zero.
class Dense {
 public:
  Dense(std::size_t inputs, std::size_t units, std::size_t offset,
        const Kernels& kernels = supported_kernels().front());

  std::size_t inputs() const { return inputs_; }
  std::size_t units() const { return units_; }
  // The row stride of the outputs and of their gradient. The gradient's padding must be zero.
  std::size_t stride() const;
  // The index just past this layer's last parameter.
  std::size_t end() const { return offset_ + (inputs_ + 1) * round_up(units_, kCacheLineFloats); }
  // The index of a weight in the parameter array. Pass `inputs()` as `input` for the unit's bias.
  std::size_t position(std::size_t input, std::size_t unit) const;

  // `derivatives` are those of the previous layer's activation, or null for the first layer.
  void forward(const Matrix& inputs, const float* derivatives, const float* parameters, float* outputs);
  // Backpropagates and updates the weights. `inputs` must be those of the latest call to `forward`.
  void backward(const Matrix& inputs, const BackwardArgs& args) const;

 private:
  Panel panel_at(std::size_t first_unit) const;

  std::size_t inputs_;
  std::size_t units_;
  std::size_t offset_;
  const Kernels* kernels_;
  ActivityMasks active_;
};

}  // namespace worker
