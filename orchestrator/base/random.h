#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "orchestrator/base/text.h"

namespace sweep {

// A seeded stream of random numbers (SplitMix64). The standard library's distributions differ between
// compilers, and a sweep must get the same points everywhere.
class Random {
 public:
  Random(std::int64_t seed, std::uint64_t stream)
      : state_(mix_bits(mix_bits(static_cast<std::uint64_t>(seed)) + stream)) {}

  std::uint64_t bits() { return mix_bits(state_ += 0x9e3779b97f4a7c15); }
  double uniform() { return unit_of_bits(bits()); }
  std::size_t below(std::size_t count) { return bits() % count; }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  // Strictly between 0 and 1.
  static double unit_of_bits(std::uint64_t bits) { return (static_cast<double>(bits >> 12) + 0.5) * 0x1p-52; }

 private:
  std::uint64_t state_;
};

}  // namespace sweep
