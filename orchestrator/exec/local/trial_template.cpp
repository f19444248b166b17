#include "orchestrator/exec/local/trial_template.h"

#include <fcntl.h>
#include <poll.h>

#include <array>
#include <csignal>

#include "orchestrator/base/error.h"
#include "orchestrator/platform/termination.h"

namespace sweep::guardian {
namespace {

constexpr int kMaxImportMinutes = 10;

}  // namespace

TrialTemplate::~TrialTemplate() {
  kill_descendants({});
}

TrialTemplate::Readiness TrialTemplate::make_ready(const Channel& orchestrator) {
  if (channel_ && is_running(process_)) return Readiness::kReady;
  kill_descendants({});
  {
    auto [ours, theirs] = Channel::make_pair();
    const Descriptor nothing = open_file("/dev/null", O_WRONLY);
    request_.standard_streams = {theirs.fd(), nothing.get(), nothing.get()};
    const Spawned spawned = spawn(request_);
    if (spawned.error != 0) return give_up("Python cannot be started: " + system_message(spawned.error));
    process_ = process_info(spawned.pid).value_or(ProcessInfo());
    channel_ = std::move(ours);
  }
  return await_imports(orchestrator);
}

TrialTemplate::Readiness TrialTemplate::await_imports(const Channel& orchestrator) {
  // While the sweep is suspended the imports may finish, but no trial must start.
  for (bool is_suspended = false;;) {
    std::array<pollfd, 2> sources = {
        {{orchestrator.fd(), POLLIN, 0}, {is_suspended ? -1 : channel_->fd(), POLLIN, 0}}};
    if (::poll(sources.data(), sources.size(), is_suspended ? -1 : kMaxImportMinutes * 60'000) == 0) {
      return give_up("the imports took over " + std::to_string(kMaxImportMinutes) + " minutes");
    }
    if (sources[0].revents != 0) {
      const auto message = orchestrator.receive();
      const Control control = message ? decode_control(message->words) : Control::kKill;
      if (control != Control::kSuspend && control != Control::kResume) break;
      is_suspended = control == Control::kSuspend;
    } else if (sources[1].revents != 0) {
      const auto answer = channel_->receive();
      if (!answer)
        return give_up("Python ended while it imported the modules; warm start needs Python 3.8 or later");
      return answer->words.at(0) == "ready" ? Readiness::kReady : give_up(answer->words.at(1));
    }
  }
  channel_.reset();
  kill_descendants({});
  return Readiness::kInterrupted;
}

std::optional<pid_t> TrialTemplate::fork(const SpawnRequest& trial) {
  channel_->send(encode(kLaunch, trial), {trial.standard_streams[1], trial.standard_streams[2]});
  if (const auto answer = channel_->receive()) return std::stoi(answer->words.at(1));
  give_up("the template died as it forked");
  return std::nullopt;
}

TrialTemplate::Readiness TrialTemplate::give_up(std::string reason) {
  why_unusable_ = std::move(reason);
  return Readiness::kUnusable;
}

}  // namespace sweep::guardian
