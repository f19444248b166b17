#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "worker/nn/matrix.h"
#include "worker/nn/occupancy.h"
#include "worker/nn/optimizer.h"

namespace worker {

// The inner loops of a dense layer. A library's general products would cost several times more here: after a
// rectifier and dropout most inputs are zero, and at small batches the passes over the weights cost as much
// as the arithmetic. These skip the zeros, and update each weight while its gradient is in a register.

// The weights of up to kPanelWidth units: a row for each input, then one of biases.
struct Panel {
  std::size_t offset;  // Among the parameters.
  std::size_t first_unit;
  std::size_t width;  // A multiple of kLineFloats.
};

// Thirty-two rows of this width take half of a first-level cache.
inline constexpr std::size_t kPanelWidth = 128;
inline constexpr std::size_t kMostInputsAtOnce = 64;  // For `learn`.

// What a layer works on. `outputs` and `gradient` have rows `output_stride` apart.
struct Batch {
  Matrix inputs;
  const Occupancy& occupancy;
  std::size_t output_stride;
};

struct Lesson {
  const float* gradient;  // Of the outputs.
  float* input_gradient;  // Shaped as the inputs, and added to where they are occupied. May be null.
  const Step& step;
};

struct Kernels {
  std::string_view name;
  void (*forward)(const Batch& batch, const Panel& panel, const float* parameters, float* outputs,
                  std::size_t first_row, std::size_t last_row);
  // Moves the weights of the inputs from `first` up to `last`. The biases count as one more input.
  void (*learn)(const Batch& batch, const Panel& panel, const Lesson& lesson, std::size_t first,
                std::size_t last);
};

// Those that this processor can run, fastest first.
const std::vector<Kernels>& usable_kernels();

}  // namespace worker
