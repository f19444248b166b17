#pragma once

// What happens to an attempt, in the order in which it happens.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/base/units.h"
#include "orchestrator/model/resources.h"
#include "orchestrator/model/state.h"
#include "orchestrator/model/trial.h"

namespace sweep {

struct Launch {
  std::optional<int> pid;  // none when the program could not be started
  std::vector<std::string> command;
  std::string cwd;
  std::optional<std::string> git_commit;
  std::optional<std::string> script_hash;
  std::optional<std::string> gpus;
  bool is_warm = false;

  // On a cluster.
  std::optional<std::string> node;
  std::optional<std::string> job;
  std::optional<std::string> started_at;
};

struct Metric {
  std::string name;
  double value = 0;
};

// Adds the metric, or replaces its earlier value.
void set_metric(std::vector<Metric>& metrics, Metric metric);

// Adds to an epoch, or begins it. Later values of a metric replace earlier ones.
struct EpochReport {
  std::int64_t epoch = 1;
  std::optional<Seconds> seconds;  // none leaves the epoch's time as it was
  std::vector<Metric> metrics;
  std::optional<Numbering> fixes_numbering;  // set by the first report that names its epoch
  bool supersedes = false;                   // what earlier attempts reported from this epoch on is void
};

// Brings what is known of a trial up to date.
void apply_report(Trial& trial, const EpochReport& report, const std::optional<Objective>& objective);

// What one epoch used, or several short ones together. It replaces a report with the same first epoch.
struct UsageReport {
  std::int64_t first_epoch = 1;
  std::int64_t last_epoch = 1;
  std::int64_t epochs = 1;
  Seconds ended = 0;  // since the attempt began
  Resources resources;
};

// How the process tree ended.
struct Exit {
  std::optional<int> code;
  std::optional<int> signal;
  std::optional<Reason> forced_reason;  // the executor ended it, or never started it
  std::string detail;                   // says why, when `forced_reason` is set
  bool handled_sigterm = false;         // it had a handler, so any exit may be an answer to SIGTERM
  Seconds seconds = 0;
  std::optional<Seconds> cpu_seconds;
  std::optional<std::int64_t> peak_memory_bytes;
  std::string error_tail;
  std::optional<Seconds> startup_seconds;  // before the first epoch, where the output shows it
  Seconds likely_startup = 0;
};

// What an exit means for the trial.
struct Verdict {
  std::optional<Reason> reason;  // none: completed
  std::string detail;
  std::optional<double> objective;  // finite, and only when completed
  bool will_retry = false;

  State attempt_state() const { return reason ? state_after(*reason) : State::kCompleted; }
  State trial_state() const { return will_retry ? State::kPending : attempt_state(); }
};

}  // namespace sweep
