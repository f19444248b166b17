#pragma once

#include <functional>
#include <map>

#include "orchestrator/config/sweep_file.h"
#include "orchestrator/model/events.h"

namespace sweep {

// What a trial did before it was stopped, soon after it first reported the objective.
struct FirstReports {
  Trial trial;
  std::vector<std::string> command;
  Exit exit;
  bool has_completed = false;  // it ended by itself, with status 0
  bool has_folds = false;
  std::string failure;  // empty unless it failed
  std::vector<std::string> warnings;

  std::vector<Metric> metrics;  // the latest value of each
  // Each value by its name, and by its epoch or step. Steps are negative.
  std::map<std::pair<std::string, std::int64_t>, double> values;
  std::optional<Seconds> epoch_seconds;  // of its latest timed epoch
  std::optional<Seconds> step_seconds;
  std::string log;  // its start
};

struct FirstReportsOutcome {
  std::vector<FirstReports> trials;
  std::optional<int> signal;  // set if we were interrupted
};

// Runs the trials with the sweep's own executor, under `folder`, and stores nothing. One that has not
// reported the objective after two epochs, or after `timeout`, is stopped too. Throws EnvironmentError.
FirstReportsOutcome run_to_first_reports(const LoadedSweep& sweep, const std::vector<Trial>& trials,
                                         const fs::path& folder, Seconds timeout,
                                         const std::function<void(const Trial&)>& on_start);

}  // namespace sweep
