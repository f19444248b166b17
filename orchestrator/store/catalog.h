#pragma once

// The sweeps in a database, and their runs.

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/model/range_ends.h"
#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/ports/host.h"
#include "orchestrator/store/database.h"

namespace sweep {

// One `sweep run` or `sweep resume`.
struct StoredRun {
  std::int64_t id = 0;
  SweepSource source;
  std::int64_t log_limit = 0;
  std::string token;  // random, and in the environment of every process that the run started
  Runner runner;
  std::string started_at;
  bool has_ended = false;
};

struct StoredSweep {
  std::int64_t id = 0;
  std::string name;
  std::string created_at;
  std::string description;
  std::string method;
  std::optional<Objective> objective;
  std::vector<Criterion> other_objectives;
  std::vector<std::string> constraints;
  std::optional<Seconds> time_budget;
  std::vector<RangeEnd> range_ends;
  std::optional<std::int64_t> planned;  // trials; absent if it runs until it is stopped
  int repeats = 1;
  std::string space;       // `space_identity`
  Fields result_settings;  // see result_settings.h
  fs::path folder;
  StoredRun run;  // the latest
  Activity activity = Activity::kIdle;
  std::int64_t detached_attempts = 0;  // queued or running on a cluster, when last seen

  std::vector<Criterion> objectives() const { return all_objectives(objective, other_objectives); }
};

// The one that was run most recently comes last.
std::vector<StoredSweep> list_sweeps(Database& database);
std::optional<StoredSweep> find_sweep(Database& database, const std::string& name);

// The named sweep, or else the one run most recently that is no replication. Throws UsageError when there is
// none.
StoredSweep choose_sweep(Database& database, const std::optional<std::string>& name);

// The name of the sweep that holds the runs of `sweep replicate` for this one.
inline std::string replication_name(const std::string& sweep) {
  return sweep + "+replicates";
}

std::optional<StoredSweep> find_replication(Database& database, const std::string& sweep);

// A text that changes whenever the keys of stored trials must be worked out again.
std::string space_identity(const SweepSpec& spec);

StoredRun load_run(Database& database, std::int64_t id);
bool has_run(Database& database, std::int64_t sweep_id, const std::string& token);

// Adds a run, and creates or updates its sweep. Returns the sweep's id. Call it inside a transaction.
std::int64_t record_run(Database& database, const SweepSpec& spec, const Runner& runner);

}  // namespace sweep
