#pragma once

#include <functional>
#include <string>
#include <unordered_set>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/warning_filter.h"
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
    std::function<void(const std::string&)> on_warning;  // see `WarningFilter`
  };

  // `trial` holds what its earlier attempts reported.
  MetricCollector(const Trial& trial, const std::string& objective, Handlers handlers)
      : objective_(printable(objective)),
        tracker_(trial.numbering, trial.epochs, objective),
        handlers_(std::move(handlers)) {}
  MetricCollector(const MetricCollector&) = delete;

  EpochTracker& tracker() { return tracker_; }

  // Passes on the reports that are ready, without the metrics that exceed the limits.
  void flush();
  void warn(const std::string& message);

  // Call it when the attempt has ended, after every source has finished.
  void finish(bool succeeded, Seconds now);

 private:
  bool is_within_limits(const std::string& metric);

  std::string objective_;
  EpochTracker tracker_;
  Handlers handlers_;
  std::unordered_set<std::string> metric_names_;
  WarningFilter warnings_;
};

}  // namespace sweep
