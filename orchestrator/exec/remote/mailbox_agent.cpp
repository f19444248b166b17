#include "orchestrator/exec/remote/mailbox_agent.h"

#include <fmt/format.h>

#include <thread>

#include "orchestrator/base/error.h"
#include "orchestrator/exec/remote/mailbox_writer.h"

namespace sweep::remote {
namespace {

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

bool run_mailbox_agent(const Mailbox& mailbox, const NodeInfo& node, Seconds file_wait) {
  const std::optional<TrialRequest> request = await_request(mailbox, file_wait);
  if (!request) return true;
  require_known_version(*request);
  // Loaded before the request is taken, so that if this node lacks the program, the attempt counts as not
  // begun.
  LoadedSweep sweep = load_sweep(request->source, Purpose::kRun);
  sweep.spec.name = request->sweep_name;
  if (!mailbox.take()) return true;

  EventLoop loop;
  std::optional<Agent> agent;
  MailboxWriter writer(mailbox, loop, 5 * file_wait, [&](ControlCommand command) { agent->obey(command); });
  bool has_ended_well = false;
  const auto send = [&](const Event& event) {
    writer.send(event);
    if (const auto* end = std::get_if<ExitEvent>(&event)) {
      has_ended_well =
          end->exit.forced_reason ? end->exit.forced_reason == Reason::kStopped : end->exit.code == 0;
      loop.quit();
    }
  };
  agent.emplace(loop, sweep, Agent::Setup{node, request->sweep_folder, {}, send}).start(request->trial);
  loop.run();
  return has_ended_well;
}

}  // namespace sweep::remote
