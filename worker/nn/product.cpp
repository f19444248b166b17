#include "worker/nn/product.h"

#include <dnnl.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "worker/base/error.h"
#include "worker/nn/tiles.h"

namespace worker {
namespace {

constexpr std::size_t kTileColumns = 128;
constexpr std::size_t kPieceFloats = 16384;

bool sgemm(const Matrix& left, const Matrix& right, float* out, std::size_t out_stride) {
  const auto dim = [](std::size_t size) { return static_cast<dnnl_dim_t>(size); };
  return dnnl_sgemm(left.transposed ? 'T' : 'N', right.transposed ? 'T' : 'N', dim(left.rows),
                    dim(right.columns), dim(left.columns), 1, left.data, dim(left.stride), right.data,
                    dim(right.stride), 0, out, dim(out_stride)) == dnnl_success;
}

// Runs a tiled product. Failure is thrown afterwards, since an exception cannot leave a thread.
template <typename Work>
void run_tiles(const Matrix& left, const Matrix& right, std::size_t total, std::size_t tile,
               const Work& work) {
  std::atomic<bool> failed = false;
  for_each_tile(total, tile, left.rows * left.columns * right.columns,
                [&](std::size_t first, std::size_t count) {
                  if (!work(first, count)) failed = true;
                });
  if (failed) throw EnvironmentError("oneDNN could not multiply two matrices; memory may have run out");
}

}  // namespace

void prepare_products() {
  constexpr std::size_t kSide = 32;
  const Floats zeros(kSide * kSide);
  Floats out(zeros.size());
  const Matrix square{zeros.data(), kSide, kSide};
  multiply(square, square, out.data());
}

void multiply(const Matrix& left, const Matrix& right, float* out) {
  run_tiles(left, right, right.columns, kTileColumns, [&](std::size_t first, std::size_t count) {
    return sgemm(left, right.column_range(first, count), out + first, right.columns);
  });
}

void multiply_in_pieces(const Matrix& left, const Matrix& right,
                        const std::function<void(std::size_t, std::span<const float>)>& consume) {
  const std::size_t piece_rows = std::max<std::size_t>(kPieceFloats / right.columns, 1);
  run_tiles(left, right, left.rows, piece_rows, [&](std::size_t first, std::size_t count) {
    alignas(64) std::array<float, kPieceFloats> piece;
    // More than one round only when a single row is longer than a piece.
    for (std::size_t column = 0; column < right.columns; column += kPieceFloats) {
      const std::size_t width = std::min(kPieceFloats, right.columns - column);
      if (!sgemm(left.row_range(first, count), right.column_range(column, width), piece.data(), width)) {
        return false;
      }
      consume(first * right.columns + column, {piece.data(), count * width});
    }
    return true;
  });
}

}  // namespace worker
