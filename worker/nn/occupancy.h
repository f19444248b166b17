#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "worker/nn/matrix.h"

namespace worker {

using Mask = std::uint32_t;
inline constexpr std::size_t kMaskBits = 32;

// Which cells of a layer's inputs matter: those whose value or slope is not zero.
class Occupancy {
 public:
  // `slopes` is shaped as `values`, or null.
  void survey(const Matrix& values, const float* slopes);

  // A mask for each row, of the columns from `first` on, which is a multiple of kMaskBits.
  const Mask* columns_from(std::size_t first) const { return &by_row_[first / kMaskBits * rows_]; }
  // A mask for each column, likewise.
  const Mask* rows_from(std::size_t first) const { return &by_column_[first / kMaskBits * columns_]; }

 private:
  std::size_t rows_ = 0;  // Both are rounded up to whole masks.
  std::size_t columns_ = 0;
  std::vector<Mask> by_row_;
  std::vector<Mask> by_column_;
};

}  // namespace worker
