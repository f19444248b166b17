#include "orchestrator/exec/local/guardian_link.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "orchestrator/base/error.h"

namespace sweep {

GuardianLink::GuardianLink(EventLoop& loop, const guardian::Settings& settings, Handlers handlers)
    : handlers_(std::move(handlers)) {
  auto [ours, theirs] = Channel::make_pair();
  const Descriptor null_output = open_file("/dev/null", O_WRONLY);
  const Spawned spawned = spawn({.executable = kThisProgram,
                                 .arguments = {guardian::kProcessName},
                                 .cwd = "/",
                                 .standard_streams = {theirs.fd(), null_output.get(), STDERR_FILENO},
                                 .dies_with_parent = false});
  if (spawned.error != 0) throw_system_error("cannot start a guardian for trials", spawned.error);
  pid_ = spawned.pid;
  channel_ = std::move(ours);
  watch_ = loop.when_readable(channel_->fd(), [this] { receive(); });
  send(guardian::encode(settings));
}

GuardianLink::~GuardianLink() {
  watch_.reset();
  ::shutdown(channel_->fd(), SHUT_WR);
  // The socket hangs up when the guardian exits. If it is waiting for a process stuck in the kernel, we leave
  // it.
  constexpr int kTimeoutMilliseconds = 2000;
  pollfd hang_up = {channel_->fd(), 0, 0};
  if (TEMP_FAILURE_RETRY(::poll(&hang_up, 1, kTimeoutMilliseconds)) > 0)
    TEMP_FAILURE_RETRY(::waitpid(pid_, nullptr, 0));
}

// One read at a time, so that a trial that floods its output takes turns with the others.
void GuardianLink::receive() {
  std::array<char, 128 << 10> buffer;
  const ssize_t count = ::recv(channel_->fd(), buffer.data(), buffer.size(), MSG_DONTWAIT);
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
  // The handler is moved out first, since it may destroy this link.
  if (count <= 0) return std::exchange(handlers_.on_death, {})();

  received_.append(buffer.data(), static_cast<std::size_t>(count));
  std::string_view rest = received_;
  while (const auto record = guardian::take_record(rest)) handlers_.on_record(*record);
  received_.erase(0, received_.size() - rest.size());
}

}  // namespace sweep
