#pragma once

// The sweeps in a database, and who runs them.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/platform/process_table.h"
#include "orchestrator/store/database.h"

namespace sweep {

enum class Activity {
  kIdle,       // the last run ended in good order
  kRunning,    // on this host
  kElsewhere,  // another host began a run and has not ended it
  kDead,       // the orchestrator was killed, so what it left as running is not
};

struct StoredRun {
  std::int64_t id = 0;
  SweepSource source;
  std::int64_t log_limit = 0;
  std::string token;
  std::string host;
  ProcessInfo process;
  std::string pid_namespace_id;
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
  std::optional<std::int64_t> planned;  // nothing: until it is stopped
  int repeats = 1;
  std::string space;
  Fields recipe;
  fs::path folder;
  StoredRun run;  // the latest
  Activity activity = Activity::kIdle;
  std::int64_t detached_attempts = 0;  // attempts that were queued or running there when last seen
};

// The one run most recently comes last.
std::vector<StoredSweep> list_sweeps(Database& database);

std::optional<StoredSweep> find_sweep(Database& database, const std::string& name);

// The named sweep, or else the one run most recently. Throws UsageError when there is none.
StoredSweep choose_sweep(Database& database, const std::optional<std::string>& name);

StoredRun load_run(Database& database, std::int64_t id);

// Removes a sweep's rows and its folder. Throws EnvironmentError while it runs.
void delete_sweep(Database& database, const StoredSweep& sweep);

// Throws EnvironmentError if Slurm may still hold jobs of the sweep.
void refuse_while_with_slurm(const StoredSweep& sweep);

// A sign of life that does not need the lock file, which someone may have removed.
bool runner_is_at_work(const Database& database, const StoredRun& run);

// "sweep 'units' is being run by pid 812 on gpu3, since ...".
std::string describe_runner(const StoredSweep& sweep);

}  // namespace sweep
