#include "orchestrator/exec/slurm/node_agent.h"

#include <fmt/format.h>

#include <csignal>

#include "orchestrator/base/error.h"
#include "orchestrator/exec/local/local_executor.h"
#include "orchestrator/exec/local/slots.h"
#include "orchestrator/exec/remote/mailbox_writer.h"

namespace sweep::slurm {
namespace {

// Slurm has chosen the GPUs, and `options` may have asked for more CPUs.
Variables variables_on_node(SweepSpec spec) {
  spec.jobs = 1;
  if (spec.gpus > 0) spec.gpus.reset();
  const auto cpus = parse_integer(environment_variable("SLURM_CPUS_PER_TASK").value_or("1"));
  return plan_slots(spec, static_cast<int>(cpus.value_or(1)), {}).slots.front();
}

std::string own_job() {
  const auto step = environment_variable("SLURM_STEP_ID");
  return environment_variable("SLURM_JOB_ID").value_or("") + (step ? "." + *step : "");
}

class Agent : AttemptListener {
 public:
  Agent(const Mailbox& mailbox, const LoadedSweep& sweep, const fs::path& sweep_folder)
      : executor_(loop_, sweep, {sweep_folder, {variables_on_node(sweep.spec)}}),
        writer_(mailbox, loop_, [this](Mailbox::ControlCommand wish) {
          wish == Mailbox::ControlCommand::kStop ? executor_.stop(0) : executor_.kill(0);
        }) {}

  bool run(const Trial& trial) {
    // Slurm signals every process of a job, and a second SIGTERM could cut a checkpoint short.
    const auto watch = loop_.on_signals({SIGTERM, SIGINT, SIGHUP}, [this](int) {
      was_signalled_ = true;
      executor_.await_end(0);
    });
    // Slurm warns before it suspends a job, and that time must not count against the trial.
    const auto suspension = loop_.on_signals({SIGTSTP, SIGCONT}, [this](int signal) {
      signal == SIGTSTP ? executor_.suspend() : executor_.resume();
    });
    // Only Slurm's end of the job ends us.
    std::signal(SIGUSR1, SIG_IGN);
    std::signal(SIGUSR2, SIG_IGN);
    executor_.start(0, trial, *this);
    loop_.run();
    return has_ended_well_;
  }

 private:
  void on_launch(int, const Launch& local) override {
    Launch launch = local;
    launch.node = environment_variable("SLURMD_NODENAME").value_or(host_name());
    launch.job = own_job();
    launch.started_at = utc_timestamp();
    writer_.send(launch);
  }

  void on_epoch(int, const EpochReport& report) override { writer_.send(report); }
  void on_usage(int, const UsageReport& report) override { writer_.send(report); }
  void on_warning(int, const std::string& message) override { writer_.send(Warning{message}); }

  void on_fault(const std::string& message) override {
    writer_.send(Fault{fmt::format("on {}: {}", host_name(), message)});
    executor_.stop(0);
  }

  void on_exit(int, const Exit& exit) override {
    const bool is_doubtful = may_answer_a_stop_signal(exit);
    doubt_ = loop_.after(is_doubtful && !was_signalled_ ? kSignalSpread : 0, [this, exit, is_doubtful] {
      const bool is_cut_short =
          exit.forced_reason ? exit.forced_reason == Reason::kStopped : is_doubtful || exit.code != 0;
      writer_.send(Ending{exit, was_signalled_ && is_cut_short});
      has_ended_well_ = exit.forced_reason ? exit.forced_reason == Reason::kStopped : exit.code == 0;
      loop_.quit();
    });
  }

  EventLoop loop_;
  LocalExecutor executor_;
  MailboxWriter writer_;
  EventLoop::Handle doubt_;
  bool was_signalled_ = false;
  bool has_ended_well_ = false;
};

// Nothing if it was revoked, or another job has it.
std::optional<TrialRequest> await_order(const Mailbox& mailbox, Seconds patience, const std::string& folder) {
  for (const Seconds deadline = monotonic_seconds() + patience; !mailbox.is_spent();) {
    if (auto order = mailbox.order(); order && mailbox.is_prepared()) return order;
    if (monotonic_seconds() > deadline)
      throw EnvironmentError(
          fmt::format("nothing to run has shown up in {} after {}", folder, format_duration(patience)));
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> agent_command(const fs::path& program, const fs::path& mailbox_folder,
                                       const std::string& key, Seconds file_wait) {
  return {program, kAgentFlag, mailbox_folder, key, fmt::format("{}", file_wait)};
}

int serve_as_agent(const std::vector<std::string>& arguments) {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const Mailbox mailbox(arguments.at(2), arguments.at(3));
    std::optional<TrialRequest> order = await_order(mailbox, std::stod(arguments.at(4)), arguments[2]);
    if (!order) return 0;
    // Before the order is taken, so that a node which lacks the program is seen not to have begun.
    LoadedSweep sweep = load_sweep(order->source, Purpose::kRun);
    sweep.spec.name = order->sweep_name;
    order->trial.point = sweep.spec.space.as_written(order->trial.point);
    if (!mailbox.take()) return 0;
    return Agent(mailbox, sweep, order->sweep_folder).run(order->trial) ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "sweep on {}: {}\n", host_name(), error.what());
    return 3;
  }
}

}  // namespace sweep::slurm
