#pragma once

#include <cstddef>
#include <vector>

#include "worker/nn/kernels.h"

namespace worker {

// Where a dense layer's weights lie among the parameters, and its work cut up for the kernels and threads.
// Units are padded to whole cache lines; the padding's weights start at zero and stay there.
class Dense {
 public:
  Dense(std::size_t inputs, std::size_t units, std::size_t offset,
        const Kernels& kernels = usable_kernels().front());

  std::size_t inputs() const { return inputs_; }
  std::size_t units() const { return units_; }
  // Between the rows of its outputs and of their gradient, whose padding must be zero.
  std::size_t stride() const;
  // The first parameter past its own.
  std::size_t end() const { return offset_ + (inputs_ + 1) * round_up(units_, kLineFloats); }
  // Input number `inputs()` stands for the bias.
  std::size_t position(std::size_t input, std::size_t unit) const;

  // `slopes` are the inputs', if they come from another layer.
  void forward(const Matrix& inputs, const float* slopes, const float* parameters, float* outputs);
  // For the inputs of the latest `forward`.
  void learn(const Matrix& inputs, const Lesson& lesson) const;

 private:
  Panel panel_at(std::size_t first_unit) const;

  std::size_t inputs_;
  std::size_t units_;
  std::size_t offset_;
  const Kernels* kernels_;
  Occupancy occupancy_;
};

}  // namespace worker
