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

// How an attempt was started.
struct Launch {
  std::optional<int> pid;  // none when the program could not be started
  std::vector<std::string> command;
  std::string cwd;
  std::optional<std::string> git_commit;
  std::optional<std::string> script_hash;
  std::optional<std::string> gpus;  // its CUDA_VISIBLE_DEVICES
  bool is_warm = false;             // forked from a Python template, under `preload`

  // Set only on a cluster.
  std::optional<std::string> node;
  std::optional<std::string> job;
  std::optional<std::string> started_at;
};

struct Metric {
  std::string name;
  double value = 0;
  MetricSource source = MetricSource::kOutput;
  std::uint32_t origin = 0;  // identifies the line or call that gave it; see `OriginTracker`
};

// Adds the metric, or replaces its earlier value unless that one's source outranks its own.
void set_metric(std::vector<Metric>& metrics, Metric metric);

// Begins an epoch, or adds to one that was reported before. A later value of a metric replaces the earlier
// one.
struct EpochReport {
  std::int64_t epoch = 1;
  // If absent, the epoch keeps the time that it has. NaN means that it could not be measured.
  std::optional<Seconds> seconds;
  std::vector<Metric> metrics;
  // Whether the trial counts epochs from 0 or 1, which stays the same for its later attempts.
  std::optional<Numbering> detected_numbering;  // set by the first report that names its epoch
  // Set on an attempt's first report. The report then replaces all that earlier attempts reported for this
  // epoch and later ones.
  bool supersedes = false;
  bool starts_fold = false;     // the script's own count of epochs started over here
  bool logs_from_zero = false;  // see `Trial::logs_from_zero`
};

// Updates the trial's epoch count, numbering and objective curve.
void apply_report(Trial& trial, const EpochReport& report, const std::optional<Objective>& objective);

// One metric's value at one step. It replaces an earlier value at that step.
struct StepFigure {
  std::int64_t step = 0;
  Metric metric;
  Seconds seconds = NAN;   // since the attempt began
  std::int64_t epoch = 0;  // the one in progress, or 0 if the trial has shown no epochs
  // Set on the first figure of this name from this source. The figure then replaces the source's earlier
  // values from this step on, and all the values of the sources that it outranks.
  bool supersedes = false;
};

// The figures with a step that arrived together. They are passed on before the epochs that hold them.
struct StepReport {
  std::vector<StepFigure> figures;
  bool is_first = false;  // of its attempt
};

// Updates the trial's curve by step. The figure must be the objective's.
void apply_step(Trial& trial, const StepFigure& figure);

// The resources used by one epoch, or by several short ones together. It replaces any earlier report that has
// the same `first_epoch`.
struct UsageReport {
  std::int64_t first_epoch = 1;
  std::int64_t last_epoch = 1;
  std::int64_t epochs = 1;
  Seconds ended = 0;  // since the attempt began
  Resources resources;
  std::string profile;  // see `encode_profile`. The store does not load it with the rest
};

// The resources used by a run of steps. The epochs in `usage` are step numbers.
struct StepWindow {
  UsageReport usage;

  // An attempt's first window covers no steps. It only marks when the next one begins.
  bool is_first() const { return usage.epochs == 0; }
};

// How an attempt's processes ended.
struct Exit {
  std::optional<int> code;
  std::optional<int> signal;
  std::optional<Reason> forced_reason;  // set if the executor ended it, or could not start it
  std::string detail;                   // says why, when `forced_reason` is set
  bool has_sigterm_handler = false;     // see signal_race.h
  Seconds seconds = 0;
  std::optional<Seconds> cpu_seconds;
  std::optional<std::int64_t> peak_memory_bytes;
  std::string error_tail;                  // the last lines of its standard error
  std::string printed_error;               // see `find_error_line`; set only if it ended badly by itself
  std::optional<Seconds> startup_seconds;  // the time before the first epoch, if the output shows it
  Seconds likely_startup = 0;              // the same, or else an estimate
  bool is_timed = true;  // false if the exit was noticed so late that `seconds` is only an upper bound
  std::string objective_origin;  // describes the line or call that gave the objective's last value
  std::vector<std::string> ranking_warnings;  // why its objective may not be what the user means
  Fields
      code_hashes;  // the SHA-256 of its script and of the local files that it loaded, by path from `workdir`
  std::vector<std::string> deliveries;          // how our hooks saw its parameters reach it
  std::vector<std::string> parameter_warnings;  // why they may not have
  Fields units;                                 // those printed after the figures that the sweep file names
};

// What an exit means for the trial.
struct Verdict {
  std::optional<Reason> reason;  // none: completed
  std::string detail;
  std::optional<double> objective;  // set only when completed, and then finite
  bool will_retry = false;
  std::optional<std::int64_t> best_step;  // see `best_step_of`
  Assessment assessment;                  // as in `TrialResult`

  State attempt_state() const { return reason ? state_after(*reason) : State::kCompleted; }
  State trial_state() const { return will_retry ? State::kPending : attempt_state(); }
  // The exit's printed error, unless the attempt ended for a reason that `sweep` knows better.
  std::string printed_error(const Exit& exit) const {
    return reason == Reason::kExitCode || reason == Reason::kSignal ? exit.printed_error : "";
  }
};

}  // namespace sweep
