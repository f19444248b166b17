#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "worker/nn/activity_masks.h"
#include "worker/nn/matrix.h"
#include "worker/nn/optimizer.h"

namespace worker {

// The inner loops of a dense layer. A general matrix library would be several times slower here: after ReLU
// and dropout most inputs are zero, and with small batches the passes over the weights cost as much as the
// arithmetic. These kernels skip the zeros, and update each weight while its gradient is in a register.

// The weights of up to kPanelWidth units: a row for each input, then one of biases.
struct Panel {
  std::size_t offset;  // In the parameter array.
  std::size_t first_unit;
  std::size_t width;  // A multiple of kCacheLineFloats.
};

// The most units in a panel. At this width, the weights of 32 inputs take 16 KiB: half of an L1 cache.
inline constexpr std::size_t kPanelWidth = 128;
inline constexpr std::size_t kMaxInputsPerTile = 64;  // The limit for one call of `backward`.

// One batch as a layer sees it. `output_stride` is the row stride of the outputs and of their gradient.
struct LayerBatch {
  Matrix inputs;
  const ActivityMasks& active;
  std::size_t output_stride;
};

// What the backward pass needs besides the batch.
struct BackwardArgs {
  const float* output_gradient;
  float* input_gradient;  // Null, or shaped like the inputs. The kernel adds to its active cells.
  const OptimizerStep& step;
};

// The kernels for one instruction set.
struct Kernels {
  std::string_view name;
  void (*forward)(const LayerBatch& batch, const Panel& panel, const float* parameters, float* outputs,
                  std::size_t first_row, std::size_t last_row);
  // Backpropagates to the inputs in [first, last) and updates their weights. The biases count as one more
  // input.
  void (*backward)(const LayerBatch& batch, const Panel& panel, const BackwardArgs& args, std::size_t first,
                   std::size_t last);
};

// The kernels that this processor can run, fastest first.
const std::vector<Kernels>& supported_kernels();

}  // namespace worker
