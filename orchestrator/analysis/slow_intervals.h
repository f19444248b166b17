#pragma once

#include <span>
#include <vector>

#include "orchestrator/base/units.h"

// Finds where a series of times is slow. It knows nothing of trials or sensors.
namespace sweep {

// Whether `count` slow epochs are slow enough, and cost enough, to be more than a machine's usual jitter.
bool is_worth_reporting(Seconds normal, Seconds slow, std::size_t count);

// The half-open range [begin, end).
struct IndexRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
};

// A run of slow times.
struct SlowInterval {
  // A step is a sudden rise and a ramp a gradual one. A slow start is followed by faster times.
  enum class Shape { kStep, kRamp, kSlowStart };

  Shape shape = Shape::kStep;
  IndexRange slow_range;
  IndexRange normal_range;  // the nearest normal times
  Seconds normal = 0;
  Seconds slow = 0;  // for a ramp, the time at its top
};

// The times must be positive. Single slow times that recur at even intervals, as for a checkpoint, are
// ignored.
std::vector<SlowInterval> find_slow_intervals(std::span<const Seconds> times,
                                              std::size_t epochs_per_time = 1);

}  // namespace sweep
