#pragma once

#include <functional>
#include <string>
#include <unordered_set>

#include "orchestrator/ingest/epoch_tracker.h"
#include "orchestrator/model/events.h"
#include "orchestrator/model/trial.h"

namespace sweep {

// Turns the figures of one attempt into epoch reports. Each source of figures, such as `OutputReader`, adds
// what it finds to `tracker()`, and then calls `flush()`. Times count from the start of the attempt.
class MetricCollector {
 public:
  struct Handlers {
    std::function<void(const EpochReport&)> on_epoch;
    std::function<void(const std::string&)> on_warning;  // called once at most
  };

  // `trial` holds what its earlier attempts reported.
  MetricCollector(const Trial& trial, Handlers handlers)
      : tracker_(trial.numbering, trial.epochs), handlers_(std::move(handlers)) {}
  MetricCollector(const MetricCollector&) = delete;

  EpochTracker& tracker() { return tracker_; }

  // Passes on the reports that are ready, without the metrics that exceed the limits.
  void flush();
  void warn(const std::string& message);

  // Call it when the attempt has ended, after every source has finished.
  void finish(bool succeeded, Seconds now);

 private:
  bool is_within_limits(const std::string& metric);

  EpochTracker tracker_;
  Handlers handlers_;
  std::unordered_set<std::string> metric_names_;
  bool has_warned_ = false;
};

}  // namespace sweep
