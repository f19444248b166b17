#pragma once

#include <utility>
#include <vector>

#include "orchestrator/base/units.h"

namespace sweep {

// An "elapsed" or "total" time may be one epoch's, or the time since training began. It is taken as a running
// total for as long as each value rises by at least a fifth of the mean epoch so far.
class RunningTotal {
 public:
  using EpochTimes = std::vector<std::pair<double, Seconds>>;

  // Returns the epoch's own time.
  Seconds add(double epoch, Seconds printed);

  // If the first few values turn out not to have been totals, returns their epochs with the printed times.
  EpochTimes take_corrections() { return std::exchange(corrections_, {}); }

 private:
  static constexpr std::size_t kValuesToBeSure = 5;

  bool is_total_ = true;
  double first_epoch_ = 0;
  EpochTimes recent_;  // as printed: all the values until it is sure, and then the latest
  bool is_sure_ = false;
  Seconds latest_time_ = 0;
  EpochTimes corrections_;
};

}  // namespace sweep
