#include "orchestrator/exec/remote/agent.h"

#include <fmt/format.h>

#include <csignal>

#include "orchestrator/base/error.h"
#include "orchestrator/exec/local/slots.h"
#include "orchestrator/model/signal_race.h"

namespace sweep::remote {
namespace {

// The cluster has already chosen the GPUs, and may have granted more CPUs than `threads` asks for.
Variables variables_on_node(SweepSpec spec, const Agent::Setup& setup) {
  spec.jobs = 1;
  if (spec.gpus >= 1) spec.gpus.reset();
  Variables variables =
      plan_slots(spec, setup.node.cpus, {environment_variable("CUDA_VISIBLE_DEVICES").value_or("")})
          .slots.front();
  variables.insert(setup.variables.begin(), setup.variables.end());
  return variables;
}

}  // namespace

Agent::Agent(EventLoop& loop, const LoadedSweep& sweep, Setup setup)
    : loop_(loop),
      spec_(sweep.spec),
      setup_(std::move(setup)),
      executor_(loop, sweep, {setup_.sweep_folder, {variables_on_node(spec_, setup_)}}),
      signals_(loop.on_signals({SIGTERM, SIGINT, SIGHUP, SIGUSR1, SIGUSR2, SIGTSTP, SIGCONT},
                               [this](int signal) { on_signal(signal); })) {}

void Agent::start(Trial trial) {
  was_signalled_ = false;
  trial.point = spec_.space.as_written(trial.point);
  executor_.start(0, trial, *this);
}

void Agent::obey(ControlCommand command) {
  if (command == ControlCommand::kStop) executor_.stop(0);
  if (command == ControlCommand::kKill) executor_.kill(0);
}

void Agent::on_signal(int signal) {
  // SIGTSTP comes just before Slurm suspends the job. That time must not count against the trial.
  if (signal == SIGTSTP) return executor_.suspend();
  if (signal == SIGCONT) return executor_.resume();
  was_signalled_ |= is_stop_signal(signal);
  executor_.relay_signal(0, signal);
}

void Agent::on_launch(int, const Launch& local) {
  Launch launch = local;
  launch.node = setup_.node.name;
  launch.job = setup_.node.job;
  launch.started_at = utc_timestamp();
  setup_.send(launch);
}

void Agent::on_fault(const std::string& message) {
  setup_.send(FaultEvent{fmt::format("on {}: {}", host_name(), message)});
  executor_.stop(0);
}

void Agent::on_exit(int, const Exit& exit) {
  signal_race_timer_ = loop_.after(was_signalled_ ? 0 : stop_signal_delay(exit), [this, exit] {
    setup_.send(ExitEvent{exit, was_signalled_ && is_interrupted_by_stop(exit)});
  });
}

void require_known_version(const TrialRequest& request) {
  if (request.version > kProtocolVersion)
    throw EnvironmentError(
        "this job was submitted by a newer cleansweep; install the same release on every node");
}

}  // namespace sweep::remote
