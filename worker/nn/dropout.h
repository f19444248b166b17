#pragma once

#include <cstdint>
#include <span>

namespace worker {

// Zeroes each value and its derivative with probability `rate`, and scales the others by 1 / (1 - rate).
// The mask depends on `key` alone, so there is no generator to save in a checkpoint.
void apply_dropout(double rate, std::uint64_t key, std::span<float> values, float* derivatives);

}  // namespace worker
