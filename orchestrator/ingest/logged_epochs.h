#pragma once

#include <map>

#include "orchestrator/ingest/epoch_tracker.h"

namespace sweep {

// Maps the epochs that libraries log onto the trial's. A script may log 0 where it prints 1, and may start
// its count over, so each library has its own count.
class LoggedEpochs {
 public:
  // `tracker` must outlive it.
  LoggedEpochs(EpochTracker& tracker, const Trial& trial, bool averages_folds)
      : tracker_(tracker),
        is_resumed_(trial.epochs > 0),
        counts_from_zero_(trial.logs_from_zero),
        averages_folds_(averages_folds) {}

  // A framework's epochs must count from 1.
  void add(const ParsedLine& parsed, MetricSource library, Seconds now);
  // Call it when a framework begins a fit whose count of epochs starts over.
  void start_over(MetricSource library);

  // What to add to a script's own logged epochs, given the first of them, so that they count from 1.
  std::int64_t shift_for(std::int64_t first_epoch);
  // Whether a count from 0 has been found since the last call.
  bool take_counts_from_zero() { return std::exchange(has_found_zero_, false); }

 private:
  struct EpochCount {
    std::int64_t first = 0;  // as logged, since the count last started over
    std::int64_t latest = 0;
    std::int64_t shift = 0;
    bool starts_over = false;
    bool is_in_fraction = false;  // the latest was not a whole number
    bool counts_from_zero = false;
  };

  EpochTracker& tracker_;
  bool is_resumed_;
  bool counts_from_zero_;
  bool averages_folds_;
  bool has_found_zero_ = false;
  std::map<MetricSource, EpochCount> counts_;
};

}  // namespace sweep
