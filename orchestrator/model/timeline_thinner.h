#pragma once

#include <map>

#include "orchestrator/model/timeline.h"

namespace sweep {

// Makes a timeline of bounded size from a very long trial, for plots and for the doctor.
//
// A block of consecutive epochs becomes two: its first and its last. Their times are the medians of its two
// halves, and their metrics are each metric's lowest and highest values, in the order in which they came.
// Some epochs are kept as they are: the first of an attempt, the trial's last, one that is far slower than
// the one before it, and the first with a value that is not finite. Each metric also keeps its last value.
class TimelineThinner {
 public:
  explicit TimelineThinner(std::int64_t block_size) : block_size_(block_size) {}

  // Call it with consecutive parts of the timeline.
  void add(Timeline part);
  Timeline finish() &&;

 private:
  // One metric in the current block.
  struct Extremes {
    CurvePoint low;
    CurvePoint high;
  };

  void add_usage(UsageReport report);
  bool is_unusually_slow(Seconds seconds);
  bool is_notable(const Epoch& epoch);
  void add_to_block(const Epoch& epoch);
  void end_block();
  void restore_last_values();

  std::int64_t block_size_;
  Timeline thinned_;
  std::optional<Epoch> latest_;  // held back, since it may be the last
  std::map<std::string, double> last_values_;

  Epoch block_first_;
  std::int64_t block_last_ = 0;
  std::vector<Seconds> block_times_;
  std::map<std::string, Extremes> block_metrics_;
  std::vector<std::string> block_names_;  // in the order first reported

  int previous_attempt_ = 0;
  Seconds slowest_in_block_ = NAN;
  Seconds slowest_before_block_ = NAN;
  Seconds slowest_kept_ = 0;
  int slow_epochs_ = 0;
  bool has_diverged_ = false;
};

}  // namespace sweep
