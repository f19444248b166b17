#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <utility>

#include "orchestrator/base/text.h"

namespace worker {

// Each use of the seed has its own stream, so drawing more numbers for one use does not change the others.
enum class StreamId : std::uint64_t { kWeights = 1, kShuffle, kDropout, kSplit, kRows, kClusters };

// A SplitMix64 generator. It has its own distributions and shuffle, because the standard ones give different
// results with different C++ libraries.
class RandomStream {
 public:
  RandomStream(std::uint64_t seed, StreamId stream, std::uint64_t index = 0) : state_(seed) {
    state_ = next() ^ static_cast<std::uint64_t>(stream);
    state_ = next() ^ index;
    state_ = next();
  }

  std::uint64_t next() { return sweep::mix_bits(state_ += 0x9e3779b97f4a7c15U); }

  // In [0, 1).
  double uniform() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  void shuffle(std::span<std::uint32_t> values) {
    for (std::size_t left = values.size(); left > 1; --left) {
      std::swap(values[left - 1], values[next() % left]);
    }
  }

 private:
  std::uint64_t state_;
};

}  // namespace worker
