#include "worker/nn/kernels.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace worker {
namespace {

using Vector4 = float __attribute__((vector_size(16)));
using Vector8 = float __attribute__((vector_size(32)));
using Vector16 = float __attribute__((vector_size(64)));

// Vectors go by reference, since passing them by value depends on the instruction set.
WORKER_INLINE float sum_of(const Vector4& lanes) {
  const Vector4 pairs = lanes + __builtin_shufflevector(lanes, lanes, 2, 3, 2, 3);
  return pairs[0] + pairs[1];
}

WORKER_INLINE float sum_of(const Vector8& lanes) {
  return sum_of(__builtin_shufflevector(lanes, lanes, 0, 1, 2, 3) +
                __builtin_shufflevector(lanes, lanes, 4, 5, 6, 7));
}

WORKER_INLINE float sum_of(const Vector16& lanes) {
  return sum_of(__builtin_shufflevector(lanes, lanes, 0, 1, 2, 3, 4, 5, 6, 7) +
                __builtin_shufflevector(lanes, lanes, 8, 9, 10, 11, 12, 13, 14, 15));
}

// Neighbouring floats of one row, held in registers. Their memory must be aligned to a vector.
template <typename Vector, std::size_t kVectors>
struct Strip {
  static constexpr std::size_t kWidth = kVectors * sizeof(Vector) / sizeof(float);

  WORKER_INLINE void load(const float* from) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kVectors; ++i) parts[i] = reinterpret_cast<const Vector*>(from)[i];
  }

  WORKER_INLINE void store(float* to) const {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kVectors; ++i) reinterpret_cast<Vector*>(to)[i] = parts[i];
  }

  WORKER_INLINE void add(float factor, const float* row) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kVectors; ++i) parts[i] += factor * reinterpret_cast<const Vector*>(row)[i];
  }

  WORKER_INLINE float dot(const float* row) const {
    // Two chains, since each addition waits for the one before.
    constexpr std::size_t kChains = kVectors >= 4 ? 2 : 1;
    const auto* const others = reinterpret_cast<const Vector*>(row);
    Vector sums[kChains];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kVectors; ++i)
      sums[i % kChains] = i < kChains ? parts[i] * others[i] : sums[i % kChains] + parts[i] * others[i];
    return sum_of(kChains == 2 ? sums[0] + sums[kChains - 1] : sums[0]);
  }

  WORKER_INLINE static void prefetch(const float* row) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kWidth; i += kLineFloats) __builtin_prefetch(row + i, 0, 2);
  }

  Vector parts[kVectors] = {};
};

template <typename Strip>
WORKER_INLINE void work_on(const Batch& batch, const Panel& panel, std::size_t column,
                           const float* parameters, float* outputs, std::size_t first_row,
                           std::size_t last_row) {
  const Matrix inputs = batch.inputs;
  const std::size_t width = panel.width;
  const float* const weights = parameters + panel.offset + column;
  const float* const biases = weights + inputs.columns * width;
  for (std::size_t first = 0; first < inputs.columns; first += kMaskBits) {
    const float* const block = weights + first * width;
    const Mask* const masks = batch.occupancy.columns_from(first);
    for (std::size_t row = first_row; row < last_row; ++row) {
      // Rows of weights are needed in no order that the processor could foresee.
      if (row - first_row < kMaskBits) Strip::prefetch(block + (kMaskBits + row - first_row) * width);
      float* const output = outputs + row * batch.output_stride + panel.first_unit + column;
      const float* const values = inputs.data + row * inputs.stride + first;
      Strip sums;
      sums.load(first == 0 ? biases : output);
      for (Mask left = masks[row]; left != 0; left &= left - 1) {
        const auto input = static_cast<std::size_t>(std::countr_zero(left));
        sums.add(values[input], block + input * width);
      }
      sums.store(output);
    }
  }
}

template <typename Strip, bool kPassesBack>
WORKER_INLINE void learn_strip(const Batch& batch, const Panel& panel, std::size_t column,
                               const Lesson& lesson, std::size_t first, std::size_t last) {
  const Matrix inputs = batch.inputs;
  const std::size_t stride = batch.output_stride;
  const float* const gradient = lesson.gradient + panel.first_unit + column;
  float* const input_gradient = lesson.input_gradient;
  const Step step = lesson.step;
  alignas(kLineBytes) std::array<std::array<float, Strip::kWidth>, kMostInputsAtOnce> totals;
  // A block of the gradient's rows stays in the cache for all the inputs.
  for (std::size_t block = 0; block < inputs.rows; block += kMaskBits) {
    const std::size_t block_end = std::min(block + kMaskBits, inputs.rows);
    const Mask* const masks = batch.occupancy.rows_from(block);
    for (std::size_t input = first; input < last; ++input) {
      const std::size_t offset = panel.offset + input * panel.width + column;
      float* const total = totals[inputs.rows > kMaskBits ? input - first : 0].data();
      Strip sums;
      if (block > 0) sums.load(total);
      if (input == inputs.columns) {
        for (std::size_t row = block; row < block_end; ++row) sums.add(1, gradient + row * stride);
      } else {
        Strip weights;
        if (kPassesBack) weights.load(step.parameters + offset);
        for (Mask left = masks[input]; left != 0; left &= left - 1) {
          const std::size_t row = block + static_cast<std::size_t>(std::countr_zero(left));
          const std::size_t cell = row * inputs.stride + input;
          sums.add(inputs.data[cell], gradient + row * stride);
          if (kPassesBack) input_gradient[cell] += weights.dot(gradient + row * stride);
        }
      }
      sums.store(total);
      if (block_end == inputs.rows) step.move<Strip::kWidth>(offset, total);
    }
  }
}

template <typename Strip>
WORKER_INLINE void work_on(const Batch& batch, const Panel& panel, std::size_t column, const Lesson& lesson,
                           std::size_t first, std::size_t last) {
  lesson.input_gradient != nullptr ? learn_strip<Strip, true>(batch, panel, column, lesson, first, last)
                                   : learn_strip<Strip, false>(batch, panel, column, lesson, first, last);
}

// Covers the panel with the widest strips that fit. Eight sums at once keep two multipliers busy.
template <typename Vector, std::size_t kVectors = 8>
WORKER_INLINE void cover(const Batch& batch, const Panel& panel, std::size_t column,
                         const auto&... arguments) {
  using Widest = Strip<Vector, kVectors>;
  for (; column + Widest::kWidth <= panel.width; column += Widest::kWidth)
    work_on<Widest>(batch, panel, column, arguments...);
  if constexpr (Widest::kWidth > kLineFloats) cover<Vector, kVectors / 2>(batch, panel, column, arguments...);
}

template <typename... Arguments>
void run_anywhere(const Batch& batch, const Panel& panel, Arguments... arguments) {
  cover<Vector4>(batch, panel, 0, arguments...);
}

#if defined(__x86_64__)
template <typename... Arguments>
[[gnu::target("avx2,fma,bmi")]] void run_avx2(const Batch& batch, const Panel& panel,
                                              Arguments... arguments) {
  cover<Vector8>(batch, panel, 0, arguments...);
}

template <typename... Arguments>
[[gnu::target("avx512f,fma,bmi")]] void run_avx512(const Batch& batch, const Panel& panel,
                                                   Arguments... arguments) {
  cover<Vector16>(batch, panel, 0, arguments...);
}
#endif

}  // namespace

const std::vector<Kernels>& usable_kernels() {
  static const std::vector<Kernels> kUsable = [] {
    std::vector<Kernels> usable;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi")) {
      if (__builtin_cpu_supports("avx512f")) usable.push_back({"AVX-512", run_avx512, run_avx512});
      if (__builtin_cpu_supports("avx2")) usable.push_back({"AVX2", run_avx2, run_avx2});
    }
#endif
    usable.push_back({"plain", run_anywhere, run_anywhere});
    return usable;
  }();
  return kUsable;
}

}  // namespace worker
