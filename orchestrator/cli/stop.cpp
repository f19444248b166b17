#include <fmt/format.h>

#include <csignal>
#include <thread>

#include "orchestrator/app/run_loop.h"
#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/cli/command.h"
#include "orchestrator/cli/reading.h"
#include "orchestrator/exec/remote/mailbox.h"
#include "orchestrator/exec/slurm/commands.h"
#include "orchestrator/views/progress.h"

namespace sweep {
namespace {

void stop_runner_here(const StoredSweep& sweep) {
  const ProcessInfo& runner = sweep.run.process;
  if (!signal_process(runner, SIGINT))
    throw EnvironmentError(describe_runner(sweep) + ", and only its owner can stop it");
  signal_process(runner, SIGCONT);  // in case of Ctrl-Z
  say(fmt::format("Stopping {} (pid {}). A second `sweep stop` kills its trials.", sweep.name, runner.pid));
  while (is_running(runner)) std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

StoredSweep stored_now(CommonOptions common, const std::string& name) {
  StoredSweep sweep;
  common.sweep = name;
  read_sweep(common, [&](const SweepReader& reader) { sweep = reader.sweep(); });
  return sweep;
}

// Only an orchestrator that uses Slurm listens. One that is silent is taken for dead, if it has jobs to
// cancel.
void stop_runner_elsewhere(const StoredSweep& sweep, const CommonOptions& common) {
  constexpr Seconds kPatience = 15;
  const slurm::StopRequest request(sweep.folder);
  const bool is_made = request.make();
  if (is_made)
    say(fmt::format("Asking pid {} on {} to stop {}.", sweep.run.process.pid, sweep.run.host, sweep.name));
  for (const Seconds deadline = monotonic_seconds() + kPatience;
       is_made && request.is_pending() && monotonic_seconds() < deadline;)
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  if (!is_made || request.is_pending()) {
    if (sweep.detached_attempts > 0) return say("It does not answer.");
    throw EnvironmentError(describe_runner(sweep) + "; run `sweep stop` on that host, or in that container");
  }
  const auto goes_on = [&](const StoredRun& run) { return run.id == sweep.run.id && !run.has_ended; };
  const SweepSpec spec = load_sweep(sweep.run.source, Purpose::kPlan).spec;
  const Seconds deadline =
      monotonic_seconds() + spec.limits.grace + spec.slurm.value_or(SlurmSettings()).file_wait + kPatience;
  while (goes_on(stored_now(common, sweep.name).run)) {
    if (monotonic_seconds() > deadline) return say("It has not ended in time.");
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
  }
}

// A run that is interrupted from its start: it keeps what the jobs have done, and cancels them.
void stop_jobs(const StoredSweep& stored, const CommonOptions& common) {
  std::signal(SIGPIPE, SIG_IGN);
  LoadedSweep sweep = load_sweep(stored.run.source, Purpose::kPlan);
  sweep.spec.name = stored.name;
  sweep.spec.slurm.value().mode = SlurmSettings::Mode::kJobs;
  const SlotPlan plan = slurm::plan_cluster_slots(sweep.spec);
  Database database(common.database(), Database::Access::kWrite);
  const Claim claim = claim_sweep(database, sweep.spec, {.take_over = true, .respects_other_sweeps = true});
  say(fmt::format("Cancelling {} of {}.", count_with_noun(stored.detached_attempts, "job"), stored.name));
  EventLoop loop;
  Progress progress(loop, sweep.spec, claim.history, sweep.spec.jobs, PreloadAdvice({}));
  const RunOutcome outcome = run_sweep(loop, database, sweep, claim, plan, progress, RunPurpose::kStop);
  if (outcome.fault) throw EnvironmentError(*outcome.fault);
}

class StopCommand : public Command {
 public:
  Syntax syntax() override {
    return {"stop",
            "Interrupt a running sweep as Ctrl-C would, and wait for it; cancel its Slurm jobs",
            {},
            "  sweep stop\n"
            "  sweep stop --sweep units-dropout"};
  }

  int run(const CommonOptions& common) override {
    StoredSweep sweep;
    std::string others;
    read_sweep(common, [&](const SweepReader& reader) {
      sweep = reader.sweep();
      for (const StoredSweep& other : list_sweeps(reader.database())) {
        if (other.activity == Activity::kRunning || other.detached_attempts > 0)
          others += fmt::format(" {} is: add --sweep {}", other.name, shell_word(other.name));
      }
    });
    if (sweep.activity == Activity::kRunning && sweep.run.pid_namespace_id == pid_namespace_id()) {
      stop_runner_here(sweep);
    } else if (sweep.activity == Activity::kRunning || sweep.activity == Activity::kElsewhere) {
      stop_runner_elsewhere(sweep, common);
    } else if (sweep.detached_attempts == 0) {
      say(fmt::format("{} is not running.{}", sweep.name, others));
      return kDone;
    }
    if (sweep.detached_attempts > 0) {
      const StoredSweep later = stored_now(common, sweep.name);
      if (later.detached_attempts > 0 && later.run.id == sweep.run.id) stop_jobs(later, common);
    }
    say(fmt::format("Stopped. `{}` goes on.", common.suggest("resume")));
    return kDone;
  }
};

}  // namespace

std::unique_ptr<Command> make_stop_command() {
  return std::make_unique<StopCommand>();
}

}  // namespace sweep
