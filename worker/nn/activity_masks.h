#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "worker/nn/matrix.h"

namespace worker {

using Mask = std::uint32_t;
inline constexpr std::size_t kMaskBits = 32;

// Bit masks of the active cells of a layer's inputs, so that the kernels can skip the rest. A cell is active
// if its value or its derivative is not zero.
class ActivityMasks {
 public:
  // Recomputes the masks. `derivatives` has the shape of `values`, or is null.
  void update(const Matrix& values, const float* derivatives);

  // One mask per row, covering kMaskBits columns from `first`, which must be a multiple of kMaskBits.
  const Mask* columns_from(std::size_t first) const { return &by_row_[first / kMaskBits * rows_]; }
  // One mask per column, covering kMaskBits rows in the same way.
  const Mask* rows_from(std::size_t first) const { return &by_column_[first / kMaskBits * columns_]; }

 private:
  std::size_t rows_ = 0;  // Both are rounded up to whole masks.
  std::size_t columns_ = 0;
  std::vector<Mask> by_row_;
  std::vector<Mask> by_column_;
};

}  // namespace worker
