#pragma once

#include <span>
#include <vector>

#include "orchestrator/base/units.h"

// Finds where a series of times is slow. It knows nothing of trials or sensors.
namespace sweep {

// Whether `count` slow epochs are slow enough, and cost enough, to be more than a machine's usual jitter.
bool is_worth_reporting(Seconds normal, Seconds slow, std::size_t count);

struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
};

struct SlowStretch {
  enum class Shape { kStep, kRamp, kSlowStart };

  Shape shape = Shape::kStep;
  Range slow_range;
  Range normal_range;  // the nearest normal times
  Seconds normal = 0;
  Seconds slow = 0;  // of a ramp, at its top
};

// The times must be positive. Single slow ones that keep coming back, as for a checkpoint, are no stretch.
std::vector<SlowStretch> find_slow_stretches(std::span<const Seconds> times);

}  // namespace sweep
