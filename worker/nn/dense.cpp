#include "worker/nn/dense.h"

#include <algorithm>

#include "worker/nn/tiles.h"

namespace worker {

Dense::Dense(std::size_t inputs, std::size_t units, std::size_t offset, const Kernels& kernels)
    : inputs_(inputs), units_(units), offset_(offset), kernels_(&kernels) {}

// An odd number of lines, or a panel's rows would all compete for the same few places in the cache.
std::size_t Dense::stride() const {
  return round_up(units_, kLineFloats) | (units_ >= kPanelWidth ? kLineFloats : 0);
}

Panel Dense::panel_at(std::size_t first_unit) const {
  return {offset_ + first_unit * (inputs_ + 1), first_unit,
          std::min(kPanelWidth, round_up(units_ - first_unit, kLineFloats))};
}

std::size_t Dense::position(std::size_t input, std::size_t unit) const {
  const Panel panel = panel_at(unit - unit % kPanelWidth);
  return panel.offset + input * panel.width + unit % kPanelWidth;
}

void Dense::forward(const Matrix& inputs, const float* slopes, const float* parameters, float* outputs) {
  constexpr std::size_t kRowsAtOnce = 64;  // So that their sums stay in the cache.
  occupancy_.survey(inputs, slopes);
  for_each_tile(units_, kPanelWidth, inputs.rows * inputs_ * units_,
                [&](std::size_t first_unit, std::size_t) {
                  for (std::size_t row = 0; row < inputs.rows; row += kRowsAtOnce) {
                    kernels_->forward({inputs, occupancy_, stride()}, panel_at(first_unit), parameters,
                                      outputs, row, std::min(row + kRowsAtOnce, inputs.rows));
                  }
                });
}

// Cut by inputs, since every panel adds to an input's gradient.
void Dense::learn(const Matrix& inputs, const Lesson& lesson) const {
  for_each_tile(
      inputs_ + 1, kMostInputsAtOnce, inputs.rows * inputs_ * units_,
      [&](std::size_t first, std::size_t count) {
        for (std::size_t unit = 0; unit < units_; unit += kPanelWidth) {
          kernels_->learn({inputs, occupancy_, stride()}, panel_at(unit), lesson, first, first + count);
        }
      });
}

}  // namespace worker
