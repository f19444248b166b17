#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/base/environment.h"
#include "orchestrator/base/file.h"
#include "orchestrator/base/units.h"
#include "orchestrator/model/config_document.h"
#include "orchestrator/model/metric_source.h"
#include "orchestrator/model/objective.h"
#include "orchestrator/model/ray_settings.h"
#include "orchestrator/model/search_settings.h"
#include "orchestrator/model/slurm_settings.h"
#include "orchestrator/model/space.h"
#include "orchestrator/model/trial.h"

namespace sweep {

// A copy of a sweep's code. It mirrors `workdir`, or a folder above it if the script lies outside.
struct Snapshot {
  fs::path folder;   // absolute; empty if there is no copy
  fs::path workdir;  // within `folder`; "." if that is the mirror of `workdir` itself

  // The folder that it mirrors.
  fs::path original(fs::path real_workdir) const {
    for (const fs::path& part : workdir)
      real_workdir = part == "." ? real_workdir : real_workdir.parent_path();
    return real_workdir;
  }
};

// Everything that is needed to load a sweep file again.
struct SweepSource {
  fs::path path;                       // as messages show it
  std::string text;                    // UTF-8
  std::vector<std::string> overrides;  // each KEY=VALUE of --set
  Snapshot snapshot;                   // set once a run has taken it
  bool is_replication = false;         // for `sweep replicate`: only the points of `start_with` belong to it
  bool is_watched = false;  // for `sweep watch`: the command runs as it is written, and gets no parameters
};

// The limits on one attempt.
struct Limits {
  std::optional<Seconds> timeout;
  std::optional<Seconds> stall_timeout;
  std::optional<std::int64_t> memory_bytes;
  Seconds grace = 10;  // from SIGTERM to SIGKILL
  std::int64_t log_bytes = std::int64_t{16} << 20;
};

// Whether what is left of `time_budget` counts as nothing. Sums of ticks miss it by a rounding error.
inline bool is_budget_spent(Seconds left) {
  return left < 1e-3;
}

// A validated sweep file. Most members are named after their keys, which docs/sweep-file.md describes.
struct SweepSpec {
  SweepSource source;
  std::string name;
  std::string description;

  std::string program;
  std::vector<std::string> command;  // macros are not expanded yet; never empty when there is a program
  Variables env;                     // macros are not expanded yet
  fs::path workdir;                  // absolute
  bool starts_in_trial_folder = false;

  bool injects_globals = false;
  std::optional<ConfigFile> config_file;
  bool takes_snapshot = false;
  std::vector<std::string> preload;
  bool samples_stacks = true;  // `profile`
  std::vector<std::string> scrape;
  std::vector<MetricSource> capture{kCapturedLibraries.begin(), kCapturedLibraries.end()};
  std::vector<std::string> metric_files;  // macros are not expanded yet

  Method method = Method::kGrid;
  Space space;
  std::optional<Objective> objective;
  std::vector<Criterion> other_objectives;
  std::vector<ResultConstraint> constraints;
  std::optional<double> target;
  std::optional<EarlyStopping> early_stopping;
  int repeats = 1;
  std::optional<std::int64_t> run_cap;
  std::optional<Seconds> time_budget;
  std::int64_t seed = 0;
  std::vector<RequestedPoint> start_points;  // `start_with`, each once
  std::vector<std::string> learn_from;

  // At most one of these is set, by `executor`.
  std::optional<SlurmSettings> slurm;
  std::optional<RaySettings> ray;
  int jobs = 1;
  std::optional<int> threads;
  std::optional<double> gpus;
  Limits limits;
  int retries = 0;
  std::optional<int> max_failures;
  std::optional<std::int64_t> keep;

  bool runs_on_cluster() const { return slurm || ray; }

  // Where trials read this file: in the snapshot if that has it, and otherwise at `path`, which is absolute.
  fs::path frozen(const fs::path& path) const {
    if (source.snapshot.folder.empty()) return path;
    const fs::path relative = path.lexically_relative(source.snapshot.original(workdir));
    std::error_code ignored;
    const bool is_inside = !relative.empty() && *relative.begin() != "..";
    return is_inside && fs::is_regular_file(source.snapshot.folder / relative, ignored)
               ? source.snapshot.folder / relative
               : path;
  }

  // The number of trials to run, or nullopt if the sweep runs until it is stopped. The points of `sweep add`
  // come on top of `run_cap`.
  std::optional<std::int64_t> planned_trials(const std::vector<RequestedPoint>& added = {}) const;

  // The same, but at least the trials that are stored or added, which can be more after `run_cap` was
  // lowered.
  std::optional<std::int64_t> total_trials(const History& history) const;

  bool meets_target(double value) const {
    return target && std::isfinite(value) && !is_better(objective->goal, *target, value);
  }

  std::vector<Criterion> objectives() const { return all_objectives(objective, other_objectives); }
  // Whether an objective or a constraint has this name.
  bool judges_by(std::string_view figure) const;
  // The names in the other objectives and in the constraints that are no parameters, and are not measured.
  std::vector<std::string> other_figures() const;

  // Whether a trial's result is more than the curve of one metric.
  bool needs_assessment() const {
    return !other_objectives.empty() || !constraints.empty() || (objective && is_measured(objective->name));
  }

  // Whether resuming needs the coordinates of earlier trials, and not only their keys.
  bool needs_stored_points() const { return is_model_based(method) || repeats > 1; }
};

}  // namespace sweep
