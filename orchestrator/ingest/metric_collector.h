#pragma once

#include <functional>
#include <string>

#include "orchestrator/base/warning_filter.h"
#include "orchestrator/ingest/epoch_tracker.h"
#include "orchestrator/ingest/logged_epochs.h"
#include "orchestrator/ingest/metric_names.h"
#include "orchestrator/ingest/origin_tracker.h"
#include "orchestrator/ingest/parsing_rules.h"

namespace sweep {

// Turns the figures of one attempt into reports of steps and epochs. Each source of figures, such as
// `OutputReader`, names the origin of what it finds, adds it, and then calls `flush()`. Times count from the
// start of the attempt.
class MetricCollector {
 public:
  // Only the first two are required.
  struct Handlers {
    std::function<void(const EpochReport&)> on_epoch;
    std::function<void(const std::string&)> on_warning;  // see `WarningFilter`
    std::function<void(const StepReport&)> on_steps;
    std::function<void(const StepWindow&)> on_window;  // it has no resources yet
    OriginTracker::Handler on_origin;
  };

  // `trial` holds what its earlier attempts reported.
  MetricCollector(const Trial& trial, const ParsingRules& rules, Handlers handlers);
  MetricCollector(const MetricCollector&) = delete;

  EpochTracker& tracker() { return tracker_; }
  LoggedEpochs& logged_epochs() { return logged_epochs_; }
  OriginTracker& origins() { return origins_; }
  // The objective, or X if that is `X.min`.
  const std::string& ranked_metric() const { return ranked_metric_; }
  bool has_figures_from_wandb() const { return has_figures_from_wandb_; }

  void add(ParsedLine parsed, MetricSource source, Seconds now);
  // For a library's figures that belong to the latest epoch. If they come after training, they are kept apart
  // from those of the same names in training.
  void add_to_latest_epoch(ParsedLine parsed, MetricSource source, bool is_after_training, Seconds now);

  // Renames a figure that repeats a name after training, as a test does.
  void rename_as_final(Metric& metric);

  // Passes on the reports that are ready.
  void flush();
  void warn(const std::string& message);

  // Call it when the attempt has ended, after every source has finished.
  void finish(bool succeeded, Seconds now);

 private:
  void admit(ParsedLine& parsed, MetricSource source, bool is_in_training, Seconds now);
  void on_objective_steps_start_over(Seconds now);
  void add_steps(const ParsedLine& parsed, Seconds now);

  std::string ranked_metric_;
  bool averages_folds_;
  bool has_figures_from_wandb_ = false;
  Handlers handlers_;
  MetricNames names_;
  OriginTracker origins_;
  EpochTracker tracker_;
  LoggedEpochs logged_epochs_;
  StepTracker steps_;
  std::vector<StepSeries*> series_;  // for each metric that was just admitted; null if it has no step
  WarningFilter warnings_;
};

}  // namespace sweep
