#include "worker/nn/dense.h"

#include <algorithm>

#include "worker/nn/tiles.h"

namespace worker {

Dense::Dense(std::size_t inputs, std::size_t units, std::size_t offset, const Kernels& kernels)
    : inputs_(inputs), units_(units), offset_(offset), kernels_(&kernels) {}

// A wide layer's stride is an odd number of cache lines. Otherwise its rows would all map to the same few
// cache sets.
std::size_t Dense::stride() const {
  return round_up(units_, kCacheLineFloats) | (units_ >= kPanelWidth ? kCacheLineFloats : 0);
}

Panel Dense::panel_at(std::size_t first_unit) const {
  return {offset_ + first_unit * (inputs_ + 1), first_unit,
          std::min(kPanelWidth, round_up(units_ - first_unit, kCacheLineFloats))};
}

std::size_t Dense::position(std::size_t input, std::size_t unit) const {
  const Panel panel = panel_at(unit - unit % kPanelWidth);
  return panel.offset + input * panel.width + unit % kPanelWidth;
}

void Dense::forward(const Matrix& inputs, const float* derivatives, const float* parameters, float* outputs) {
  constexpr std::size_t kRowsPerBlock = 64;  // So that their sums stay in the cache.
  active_.update(inputs, derivatives);
  for_each_tile(units_, kPanelWidth, inputs.rows * inputs_ * units_,
                [&](std::size_t first_unit, std::size_t) {
                  for (std::size_t row = 0; row < inputs.rows; row += kRowsPerBlock) {
                    kernels_->forward({inputs, active_, stride()}, panel_at(first_unit), parameters, outputs,
                                      row, std::min(row + kRowsPerBlock, inputs.rows));
                  }
                });
}

// The tiles are ranges of inputs, not of units, because every panel adds to the gradient of each input.
void Dense::backward(const Matrix& inputs, const BackwardArgs& args) const {
  for_each_tile(
      inputs_ + 1, kMaxInputsPerTile, inputs.rows * inputs_ * units_,
      [&](std::size_t first, std::size_t count) {
        for (std::size_t unit = 0; unit < units_; unit += kPanelWidth) {
          kernels_->backward({inputs, active_, stride()}, panel_at(unit), args, first, first + count);
        }
      });
}

}  // namespace worker
