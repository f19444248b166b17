#pragma once

#include <functional>
#include <string>

#include "orchestrator/base/warning_filter.h"
#include "orchestrator/ingest/epoch_tracker.h"
#include "orchestrator/ingest/fold_numbers.h"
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

  void begin_framework_epoch(Seconds now);

  // Renames a figure that repeats a name after training, as a test does.
  void rename_as_final(Metric& metric);
  // Does so for the figures that follow a framework's training, and are not copies of its own.
  void keep_apart_from_framework(std::vector<Metric>& metrics, MetricSource source);

  // Call it when a source names a fold, before adding the figures that it names it with.
  void note_printed(const PrintedFigure& figure);
  void note_fold(double number, MetricSource source);
  bool has_several_folds() const { return fold_numbers_.has_several(); }
  bool scores_best() const { return best_goal_.has_value(); }

  // Passes on the reports that are ready.
  void flush();
  void warn(const std::string& message);
  // For a warning that the objective may not be what the user means. These are stored with the trial, and
  // grouped by their text, so they should hold no values.
  void warn_of_ranking(const std::string& message);
  const std::vector<std::string>& ranking_warnings() const { return ranking_warnings_; }
  // The last unit of each figure that the sweep file names and that only printed text gave. It is empty for a
  // bare number.
  Fields units();

  // Call it when the attempt has ended, after every source has finished.
  void finish(bool succeeded, Seconds now);

 private:
  // What becomes of the figures that were just admitted.
  struct Admitted {
    std::vector<std::pair<Metric, StepSeries*>> by_step;
    std::optional<Metric> objective;
    bool do_objective_steps_start_over = false;
    bool is_logged_before_printed = false;
  };

  void admit(ParsedLine& parsed, MetricSource source);
  bool admit(Metric& metric, const ParsedLine& parsed, MetricSource source);
  bool begin_fold_if_new(Seconds now);
  void note_objective(bool starts_fold);
  void add_steps(const ParsedLine& parsed, Seconds now);

  std::string ranked_metric_;
  bool averages_folds_;
  std::optional<Goal> best_goal_;
  bool has_figures_from_wandb_ = false;
  Handlers handlers_;
  MetricNames names_;
  OriginTracker origins_;
  EpochTracker tracker_;
  LoggedEpochs logged_epochs_;
  StepTracker steps_;
  Admitted admitted_;
  FoldNumbers fold_numbers_;
  bool have_steps_started_over_ = false;
  std::optional<Metric> fold_score_;  // the objective's best or last figure since a fold of steps began
  std::optional<std::int64_t> objective_epoch_;  // that of its latest figure
  std::vector<MetricState*> logged_after_training_;
  WarningFilter warnings_;
  std::vector<std::string> ranking_warnings_;
  std::vector<PrintedFigure> named_figures_;  // the last of each name
  bool uses_trial_time_;
};

}  // namespace sweep
