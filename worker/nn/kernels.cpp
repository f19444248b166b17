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

// Vectors are passed by reference, because the calling convention for values depends on the instruction set.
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

// Adjacent floats of one row, held in registers. Their memory must be aligned to a vector.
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
    // Two independent sums hide latency, since each addition must wait for the previous one in its sum.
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
    for (std::size_t i = 0; i < kWidth; i += kCacheLineFloats) __builtin_prefetch(row + i, 0, 2);
  }

  Vector parts[kVectors] = {};
};

// The forward pass for one strip of units.
template <typename Strip>
WORKER_INLINE void process_strip(const LayerBatch& batch, const Panel& panel, std::size_t column,
                                 const float* parameters, float* outputs, std::size_t first_row,
                                 std::size_t last_row) {
  const Matrix inputs = batch.inputs;
  const std::size_t width = panel.width;
  const float* const weights = parameters + panel.offset + column;
  const float* const biases = weights + inputs.columns * width;
  for (std::size_t first = 0; first < inputs.columns; first += kMaskBits) {
    const float* const block = weights + first * width;
    const Mask* const masks = batch.active.columns_from(first);
    for (std::size_t row = first_row; row < last_row; ++row) {
      // Skipping zeros makes the order of the rows of weights too irregular for the hardware prefetcher.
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

template <typename Strip, bool kNeedsInputGradient>
WORKER_INLINE void backward_strip(const LayerBatch& batch, const Panel& panel, std::size_t column,
                                  const BackwardArgs& args, std::size_t first, std::size_t last) {
  const Matrix inputs = batch.inputs;
  const std::size_t stride = batch.output_stride;
  const float* const gradient = args.output_gradient + panel.first_unit + column;
  float* const input_gradient = args.input_gradient;
  const OptimizerStep step = args.step;
  alignas(kCacheLineBytes) std::array<std::array<float, Strip::kWidth>, kMaxInputsPerTile> totals;
  // A block of the gradient's rows stays in the cache for all the inputs.
  for (std::size_t block = 0; block < inputs.rows; block += kMaskBits) {
    const std::size_t block_end = std::min(block + kMaskBits, inputs.rows);
    const Mask* const masks = batch.active.rows_from(block);
    for (std::size_t input = first; input < last; ++input) {
      const std::size_t offset = panel.offset + input * panel.width + column;
      float* const total = totals[inputs.rows > kMaskBits ? input - first : 0].data();
      Strip sums;
      if (block > 0) sums.load(total);
      if (input == inputs.columns) {
        for (std::size_t row = block; row < block_end; ++row) sums.add(1, gradient + row * stride);
      } else {
        Strip weights;
        if (kNeedsInputGradient) weights.load(step.parameters + offset);
        for (Mask left = masks[input]; left != 0; left &= left - 1) {
          const std::size_t row = block + static_cast<std::size_t>(std::countr_zero(left));
          const std::size_t cell = row * inputs.stride + input;
          sums.add(inputs.data[cell], gradient + row * stride);
          if (kNeedsInputGradient) input_gradient[cell] += weights.dot(gradient + row * stride);
        }
      }
      sums.store(total);
      if (block_end == inputs.rows) step.apply<Strip::kWidth>(offset, total);
    }
  }
}

// The backward pass for one strip of units.
template <typename Strip>
WORKER_INLINE void process_strip(const LayerBatch& batch, const Panel& panel, std::size_t column,
                                 const BackwardArgs& args, std::size_t first, std::size_t last) {
  args.input_gradient != nullptr ? backward_strip<Strip, true>(batch, panel, column, args, first, last)
                                 : backward_strip<Strip, false>(batch, panel, column, args, first, last);
}

// Processes the panel in the widest strips that fit. The types of `arguments` select the forward or the
// backward pass. Eight independent sums are enough to keep two multiply-add units busy.
template <typename Vector, std::size_t kVectors = 8>
WORKER_INLINE void process_panel(const LayerBatch& batch, const Panel& panel, std::size_t column,
                                 const auto&... arguments) {
  using Widest = Strip<Vector, kVectors>;
  for (; column + Widest::kWidth <= panel.width; column += Widest::kWidth)
    process_strip<Widest>(batch, panel, column, arguments...);
  if constexpr (Widest::kWidth > kCacheLineFloats)
    process_panel<Vector, kVectors / 2>(batch, panel, column, arguments...);
}

template <typename... Arguments>
void run_portable(const LayerBatch& batch, const Panel& panel, Arguments... arguments) {
  process_panel<Vector4>(batch, panel, 0, arguments...);
}

#if defined(__x86_64__)
template <typename... Arguments>
[[gnu::target("avx2,fma,bmi")]] void run_avx2(const LayerBatch& batch, const Panel& panel,
                                              Arguments... arguments) {
  process_panel<Vector8>(batch, panel, 0, arguments...);
}

template <typename... Arguments>
[[gnu::target("avx512f,fma,bmi")]] void run_avx512(const LayerBatch& batch, const Panel& panel,
                                                   Arguments... arguments) {
  process_panel<Vector16>(batch, panel, 0, arguments...);
}
#endif

}  // namespace

const std::vector<Kernels>& supported_kernels() {
  static const std::vector<Kernels> kSupported = [] {
    std::vector<Kernels> supported;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi")) {
      if (__builtin_cpu_supports("avx512f")) supported.push_back({"AVX-512", run_avx512, run_avx512});
      if (__builtin_cpu_supports("avx2")) supported.push_back({"AVX2", run_avx2, run_avx2});
    }
#endif
    supported.push_back({"plain", run_portable, run_portable});
    return supported;
  }();
  return kSupported;
}

}  // namespace worker
