#include "orchestrator/exec/remote/agent.h"

#include <fmt/format.h>

#include <csignal>
#include <thread>

#include "orchestrator/base/error.h"
#include "orchestrator/exec/local/local_executor.h"
#include "orchestrator/exec/local/slots.h"
#include "orchestrator/exec/remote/mailbox_writer.h"
#include "orchestrator/model/signal_race.h"

namespace sweep::remote {
namespace {

// The cluster has already chosen the GPUs, and may have granted more CPUs than `threads` asks for.
Variables variables_on_node(SweepSpec spec, int cpus) {
  spec.jobs = 1;
  if (spec.gpus > 0) spec.gpus.reset();
  return plan_slots(spec, cpus, {}).slots.front();
}

class Agent : AttemptListener {
 public:
  Agent(const Mailbox& mailbox, const NodeInfo& node, const LoadedSweep& sweep, const fs::path& sweep_folder)
      : node_(node),
        executor_(loop_, sweep, {sweep_folder, {variables_on_node(sweep.spec, node.cpus)}}),
        writer_(mailbox, loop_, [this](ControlCommand command) {
          command == ControlCommand::kStop ? executor_.stop(0) : executor_.kill(0);
        }) {}

  bool run(const Trial& trial) {
    // The cluster signals every process of a job, and a second SIGTERM from us could cut a checkpoint short.
    const auto stop_signals = loop_.on_signals({SIGTERM, SIGINT, SIGHUP}, [this](int) {
      was_signalled_ = true;
      executor_.await_exit(0);
    });
    // SIGTSTP comes just before the cluster suspends the job. That time must not count against the trial.
    const auto suspension = loop_.on_signals({SIGTSTP, SIGCONT}, [this](int signal) {
      signal == SIGTSTP ? executor_.suspend() : executor_.resume();
    });
    // Users send these to their jobs, as with `scancel --signal`. They are meant for the trial.
    std::signal(SIGUSR1, SIG_IGN);
    std::signal(SIGUSR2, SIG_IGN);

    executor_.start(0, trial, *this);
    loop_.run();
    return has_ended_well_;
  }

 private:
  void on_launch(int, const Launch& local) override {
    Launch launch = local;
    launch.node = node_.name;
    launch.job = node_.job;
    launch.started_at = utc_timestamp();
    writer_.send(launch);
  }
  void on_epoch(int, const EpochReport& report) override { writer_.send(report); }
  void on_usage(int, const UsageReport& report) override { writer_.send(report); }
  void on_steps(int, const StepReport& report) override { writer_.send(report); }
  void on_window(int, const StepWindow& window) override { writer_.send(window); }
  void on_warning(int, const std::string& message) override { writer_.send(WarningEvent{message}); }

  void on_fault(const std::string& message) override {
    writer_.send(FaultEvent{fmt::format("on {}: {}", host_name(), message)});
    executor_.stop(0);
  }

  void on_exit(int, const Exit& exit) override {
    signal_race_timer_ = loop_.after(was_signalled_ ? 0 : stop_signal_delay(exit), [this, exit] {
      writer_.send(ExitEvent{exit, was_signalled_ && is_interrupted_by_stop(exit)});
      has_ended_well_ = exit.forced_reason ? exit.forced_reason == Reason::kStopped : exit.code == 0;
      loop_.quit();
    });
  }

  const NodeInfo& node_;
  EventLoop loop_;
  LocalExecutor executor_;
  MailboxWriter writer_;
  EventLoop::Handle signal_race_timer_;
  bool was_signalled_ = false;
  bool has_ended_well_ = false;
};

// Returns nothing if the request was revoked, or another job has taken it.
std::optional<TrialRequest> await_request(const Mailbox& mailbox, Seconds timeout) {
  for (const Seconds deadline = monotonic_seconds() + timeout; !mailbox.is_taken_or_cancelled();) {
    if (auto request = mailbox.request(); request && mailbox.is_prepared()) return request;
    if (monotonic_seconds() > deadline)
      throw EnvironmentError(fmt::format("nothing to run has shown up in {} after {}",
                                         mailbox.output().parent_path().string(), format_duration(timeout)));
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
  }
  return std::nullopt;
}

}  // namespace

bool run_agent(const Mailbox& mailbox, const NodeInfo& node, Seconds file_wait) {
  std::optional<TrialRequest> request = await_request(mailbox, file_wait);
  if (!request) return true;
  if (request->version > kProtocolVersion)
    throw EnvironmentError(
        "this job was submitted by a newer cleansweep; install the same release on every node");
  // Loaded before the request is taken, so that if this node lacks the program, the attempt counts as not
  // begun.
  LoadedSweep sweep = load_sweep(request->source, Purpose::kRun);
  sweep.spec.name = request->sweep_name;
  request->trial.point = sweep.spec.space.as_written(request->trial.point);
  return !mailbox.take() || Agent(mailbox, node, sweep, request->sweep_folder).run(request->trial);
}

}  // namespace sweep::remote
