#include "worker/nn/activity_masks.h"

#include <algorithm>

#include "worker/base/vectorise.h"

namespace worker {
namespace {

WORKER_VECTORISED void mark_rows(Mask* masks, const float* values, const float* derivatives, std::size_t rows,
                                 std::size_t columns, std::size_t stride) {
  for (std::size_t row = 0; row < rows; ++row, values += stride, derivatives += stride) {
    const Mask bit = Mask{1} << row;
#pragma omp simd
    for (std::size_t i = 0; i < columns; ++i)
      masks[i] |= (values[i] != 0 ? bit : 0) | (derivatives[i] != 0 ? bit : 0);
  }
}

WORKER_VECTORISED void transpose_bits(const Mask* __restrict from, Mask* __restrict to) {
  std::fill_n(to, kMaskBits, 0);
  for (Mask i = 0; i < kMaskBits; ++i) {
#pragma omp simd
    for (Mask j = 0; j < kMaskBits; ++j) to[j] |= (from[i] >> j & 1U) << i;
  }
}

}  // namespace

void ActivityMasks::update(const Matrix& values, const float* derivatives) {
  rows_ = round_up(values.rows, kMaskBits);
  columns_ = round_up(values.columns, kMaskBits);
  by_column_.assign(rows_ * columns_ / kMaskBits, 0);
  by_row_.resize(by_column_.size());
  for (std::size_t row = 0; row < rows_; row += kMaskBits) {
    Mask* const masks = &by_column_[row / kMaskBits * columns_];
    const std::size_t start = row * values.stride;
    mark_rows(masks, values.data + start, (derivatives != nullptr ? derivatives : values.data) + start,
              std::min(kMaskBits, values.rows - row), values.columns, values.stride);
    for (std::size_t column = 0; column < columns_; column += kMaskBits) {
      transpose_bits(masks + column, &by_row_[column / kMaskBits * rows_ + row]);
    }
  }
}

}  // namespace worker
