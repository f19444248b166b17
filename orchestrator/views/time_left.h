#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "orchestrator/base/units.h"

namespace sweep {

// Estimates from the latest trials only, since cost tends to drift along a grid.
class TimeLeft {
 public:
  void add_finished(Seconds duration);

  // `spent` is how long the unfinished trials have run, together. Nothing until a trial has finished.
  std::optional<Seconds> estimate(std::int64_t unfinished, Seconds spent, int jobs) const;

 private:
  std::deque<Seconds> latest_;
};

}  // namespace sweep
