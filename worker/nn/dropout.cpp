#include "worker/nn/dropout.h"

#include "worker/base/vectorise.h"

namespace worker {
namespace {

// Hashes each position with the key, using MurmurHash3's finaliser. Unlike a sequential random generator,
// this can be vectorised.
WORKER_VECTORISED void apply_mask(float* values, float* derivatives, std::uint32_t count, std::uint64_t key,
                                  std::uint32_t threshold, float scale) {
  const auto low_key = static_cast<std::uint32_t>(key);
  const auto high_key = static_cast<std::uint32_t>(key >> 32U);
#pragma omp simd
  for (std::uint32_t i = 0; i < count; ++i) {
    std::uint32_t bits = (i + low_key) * 0x9e3779b9U ^ high_key;
    bits = (bits ^ (bits >> 16U)) * 0x85ebca6bU;
    bits = (bits ^ (bits >> 13U)) * 0xc2b2ae35U;
    bits ^= bits >> 16U;
    const float factor = bits < threshold ? 0 : scale;
    values[i] *= factor;
    derivatives[i] *= factor;
  }
}

}  // namespace

void apply_dropout(double rate, std::uint64_t key, std::span<float> values, float* derivatives) {
  apply_mask(values.data(), derivatives, static_cast<std::uint32_t>(values.size()), key,
             static_cast<std::uint32_t>(rate * 0x1p32), static_cast<float>(1 / (1 - rate)));
}

}  // namespace worker
