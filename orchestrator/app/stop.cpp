#include "orchestrator/app/stop.h"

#include <fmt/format.h>

#include <csignal>
#include <thread>

#include "orchestrator/app/executors.h"
#include "orchestrator/app/messages.h"
#include "orchestrator/app/ownership.h"
#include "orchestrator/app/run_loop.h"
#include "orchestrator/app/this_host.h"
#include "orchestrator/base/text.h"
#include "orchestrator/exec/slurm/stop_request.h"

namespace sweep {
namespace {

void stop_runner_here(const StoredSweep& sweep, const ProcessInfo& runner) {
  if (!signal_process(runner, SIGINT))
    throw EnvironmentError(describe_runner(sweep) + ", and only its owner can stop it");
  signal_process(runner, SIGCONT);  // in case of Ctrl-Z
  say(fmt::format("Stopping {} (pid {}). A second `sweep stop` kills its trials.", sweep.name, runner.pid));
  while (is_running(runner)) std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

StoredSweep reload_sweep(const fs::path& file, const std::string& name) {
  Database database = open_database(file, Database::Access::kRead);
  StoredSweep sweep;
  database.snapshot([&] { sweep = choose_sweep(database, name); });
  return sweep;
}

// Only a run that uses Slurm watches for stop requests. If it has jobs and does not answer, it is presumed
// dead.
void stop_runner_elsewhere(const StoredSweep& sweep, const fs::path& file) {
  constexpr Seconds kTimeout = 15;
  const slurm::StopRequest request(sweep.folder);
  const bool is_sent = request.send();
  if (is_sent)
    say(fmt::format("Asking pid {} on {} to stop {}.", sweep.run.runner.pid, sweep.run.runner.host,
                    sweep.name));
  for (const Seconds deadline = monotonic_seconds() + kTimeout;
       is_sent && request.is_pending() && monotonic_seconds() < deadline;)
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  if (!is_sent || request.is_pending()) {
    if (sweep.detached_attempts > 0) return say("It does not answer.");
    throw EnvironmentError(describe_runner(sweep) + "; run `sweep stop` on that host, or in that container");
  }
  const auto goes_on = [&](const StoredRun& run) { return run.id == sweep.run.id && !run.has_ended; };
  const SweepSpec spec = load_sweep(sweep.run.source, Purpose::kPlan).spec;
  const Seconds deadline =
      monotonic_seconds() + spec.limits.grace + spec.slurm.value_or(SlurmSettings()).file_wait + kTimeout;
  while (goes_on(reload_sweep(file, sweep.name).run)) {
    if (monotonic_seconds() > deadline) return say("It has not ended in time.");
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
  }
}

// Begins a run that is interrupted at once. It stores what the jobs have done so far, and cancels them.
void stop_jobs(const StoredSweep& stored, const fs::path& file) {
  std::signal(SIGPIPE, SIG_IGN);
  LoadedSweep sweep = load_sweep(stored.run.source, Purpose::kPlan);
  sweep.spec.name = stored.name;
  if (sweep.spec.slurm) sweep.spec.slurm->mode = SlurmSettings::Mode::kJobs;
  const SlotPlan plan = plan_run_slots(sweep.spec);
  Database database = open_database(file, Database::Access::kWrite);
  const Claim claim =
      claim_sweep(database, sweep.spec, {.take_over = true, .takes_over_this_sweep_only = true});
  say(fmt::format("Cancelling {} of {}.", count_with_noun(stored.detached_attempts, "job"), stored.name));
  const RunOutcome outcome = run_sweep(database, sweep, claim, plan, {.only_cancels_detached = true});
  if (outcome.fault) throw EnvironmentError(*outcome.fault);
}

}  // namespace

bool stop_sweep(const fs::path& file, const StoredSweep& sweep) {
  const auto runner = local_process(sweep.run.runner);
  if (sweep.activity == Activity::kRunning && runner) {
    stop_runner_here(sweep, *runner);
  } else if (sweep.activity == Activity::kRunning || sweep.activity == Activity::kElsewhere) {
    stop_runner_elsewhere(sweep, file);
  } else if (sweep.detached_attempts == 0) {
    return false;
  }
  if (sweep.detached_attempts > 0) {
    const StoredSweep later = reload_sweep(file, sweep.name);
    if (later.detached_attempts > 0 && later.run.id == sweep.run.id) stop_jobs(later, file);
  }
  return true;
}

}  // namespace sweep
