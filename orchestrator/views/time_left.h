#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "orchestrator/base/units.h"

namespace sweep {

// Estimates how long a run has left. It uses only the latest trials, since their cost tends to drift along a
// grid.
class TimeLeft {
 public:
  void add_finished(Seconds duration);

  // `spent` is the total time that the unfinished trials have run so far. Returns nothing until a trial has
  // finished.
  std::optional<Seconds> estimate(std::int64_t unfinished, Seconds spent, int jobs) const;

 private:
  std::deque<Seconds> latest_;
};

}  // namespace sweep
