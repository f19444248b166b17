#include "orchestrator/app/ownership.h"

#include <fmt/format.h>

#include <thread>

#include "orchestrator/app/this_host.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/model/layout.h"
#include "orchestrator/model/sweep_name.h"
#include "orchestrator/platform/termination.h"

namespace sweep {
namespace {

[[noreturn]] void refuse_second_runner(const StoredSweep& sweep) {
  throw EnvironmentError(describe_runner(sweep) +
                         "; watch it with `sweep status`, or end it with `sweep stop`");
}

FileLock acquire_lock(Database& database, const std::string& name) {
  // The holder may be a run that has not yet recorded itself, or one that is just exiting.
  for (int tries = 0; tries < 100; ++tries) {
    if (auto lock = FileLock::try_acquire(sweep_lock_file(sweep_folder(database.path(), name))))
      return std::move(*lock);
    if (const auto stored = find_sweep(database, name); stored && stored->activity != Activity::kIdle) {
      const Runner& runner = stored->run.runner;
      if (stored->activity == Activity::kElsewhere || is_running({runner.pid, runner.start_ticks}))
        refuse_second_runner(*stored);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  throw EnvironmentError(
      fmt::format("another process holds the lock of {}; `sweep status` shows which", sweep_called(name)));
}

// Guardians do this when `sweep` dies. It is needed here if they were killed too, or have not finished yet.
void kill_leftovers(const StoredRun& run) {
  constexpr Seconds kTimeout = 60;
  // If this database is a copy, the run may be alive although our lock is free.
  const auto process = local_process(run.runner);
  if (!process || is_running(*process)) return;
  const std::string entry = fmt::format("{}={}", kRunTokenVariable, run.token);
  const auto left = kill_until_gone([&] { return processes_with_variable(entry); }, kTimeout);
  if (left.empty()) return;
  throw EnvironmentError(fmt::format("cannot kill {}, left by the last run; try again when it is gone",
                                     describe_processes(left)));
}

}  // namespace

std::string describe_runner(const StoredSweep& sweep) {
  return fmt::format("{} is being run by pid {} on {}, since {}", sweep_called(sweep.name),
                     sweep.run.runner.pid, printable(sweep.run.runner.host), sweep.run.started_at);
}

FileLock lock_sweep(Database& database, const std::string& name) {
  FileLock lock = acquire_lock(database, name);
  if (const auto earlier = find_sweep(database, name); earlier && !earlier->run.has_ended) {
    if (is_using_database(earlier->run.runner, database.path())) refuse_second_runner(*earlier);
    kill_leftovers(earlier->run);
  }
  return lock;
}

void require_no_running_sweep(Database& database) {
  for (const StoredSweep& sweep : list_sweeps(database)) {
    if (sweep.activity == Activity::kRunning)
      throw EnvironmentError(describe_runner(sweep) +
                             ", and the trial must run alone; wait, or `sweep stop` it");
  }
}

void refuse_if_detached(const StoredSweep& sweep) {
  if (sweep.detached_attempts == 0) return;
  throw EnvironmentError(
      fmt::format("{} has left {} with its cluster; `sweep stop` cancels them. If they are "
                  "gone, or this is a copy, add --take-over",
                  sweep_called(sweep.name), count_with_noun(sweep.detached_attempts, "job")));
}

}  // namespace sweep
