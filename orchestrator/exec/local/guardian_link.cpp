#include "orchestrator/exec/local/guardian_link.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "orchestrator/base/error.h"

namespace sweep {

GuardianLink::GuardianLink(EventLoop& loop, Receiver receive) {
  auto [ours, theirs] = Channel::make_pair();
  const Descriptor nothing = open_file("/dev/null", O_WRONLY);
  // Through /proc, so that it is this very program even after an upgrade has replaced the file.
  const Spawned spawned = spawn({.executable = "/proc/self/exe",
                                 .arguments = {guardian::kProcessName},
                                 .cwd = "/",
                                 .standard_streams = {theirs.fd(), nothing.get(), STDERR_FILENO},
                                 .dies_with_parent = false});
  if (spawned.error != 0) throw_system_error("cannot start a guardian for trials", spawned.error);
  pid_ = spawned.pid;
  channel_ = std::move(ours);
  watch_ = loop.when_readable(channel_->fd(), [this, receive = std::move(receive)] {
    auto message = channel_->receive();
    receive(message ? message->words : guardian::Words());
  });
}

GuardianLink::~GuardianLink() {
  watch_.reset();
  ::shutdown(channel_->fd(), SHUT_WR);
  // Its end closes as it exits. One that waits for a process stuck in the kernel is left to it.
  constexpr int kPatienceMilliseconds = 2000;
  pollfd hang_up = {channel_->fd(), POLLRDHUP, 0};
  if (TEMP_FAILURE_RETRY(::poll(&hang_up, 1, kPatienceMilliseconds)) > 0)
    TEMP_FAILURE_RETRY(::waitpid(pid_, nullptr, 0));
}

void GuardianLink::launch(const guardian::Job& job, const Descriptor& output, const Descriptor& errors) {
  channel_->send(guardian::encode(guardian::kLaunch, job), {output.get(), errors.get()});
}

void GuardianLink::use_template(const SpawnRequest& request) {
  channel_->send(guardian::encode(guardian::kTemplate, {request}));
}

void GuardianLink::signal(int signal) {
  channel_->send({guardian::kSignal, std::to_string(signal)});
}

}  // namespace sweep
