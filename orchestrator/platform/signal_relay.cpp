#include "orchestrator/platform/signal_relay.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "orchestrator/base/error.h"
#include "orchestrator/base/threads.h"
#include "orchestrator/platform/spawn.h"
#include "orchestrator/platform/subreaper.h"

namespace sweep {
namespace {

sigset_t signal_set(std::initializer_list<int> signals) {
  sigset_t set;
  ::sigemptyset(&set);
  for (const int signal : signals) ::sigaddset(&set, signal);
  return set;
}

}  // namespace

SignalRelay::SignalRelay() {
  const sigset_t received = signal_set({SIGCHLD, SIGCONT, SIGWINCH, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1,
                                        SIGUSR2, SIGALRM, SIGTSTP, SIGTTIN, SIGTTOU});
  // Blocked and not ignored, because the child would inherit that.
  const sigset_t from_writes = signal_set({SIGPIPE, SIGXFSZ});
  ::pthread_sigmask(SIG_BLOCK, &received, nullptr);
  ::pthread_sigmask(SIG_BLOCK, &from_writes, nullptr);
  signals_ = Descriptor(::signalfd(-1, &received, SFD_CLOEXEC | SFD_NONBLOCK));

  auto [ours, theirs] = Channel::make_pair();
  const Descriptor nowhere = open_file("/dev/null", O_WRONLY);
  const Spawned spawned = spawn({.executable = kThisProgram,
                                 .arguments = {kWitnessName},
                                 .cwd = "/",
                                 .standard_streams = {theirs.fd(), nowhere.get(), nowhere.get()},
                                 .own_process_group = false});
  if (spawned.error != 0) throw_system_error("cannot start a helper process", spawned.error);
  witness_pid_ = spawned.pid;
  witness_ = std::move(ours);
  theirs = Channel(Descriptor());  // so that we notice its death
  // Until it says that it has blocked the signals, one would kill it. It may have been killed already.
  constexpr int kTimeoutMilliseconds = 10'000;
  pollfd ready = {witness_->fd(), POLLIN, 0};
  if (::poll(&ready, 1, kTimeoutMilliseconds) > 0) witness_->receive();
}

SignalRelay::~SignalRelay() {
  ::kill(witness_pid_, SIGKILL);
  TEMP_FAILURE_RETRY(::waitpid(witness_pid_, nullptr, 0));
}

bool SignalRelay::has_witnessed(int signal) const {
  constexpr int kTimeoutMilliseconds = 5000;
  pollfd answer = {witness_->fd(), POLLIN, 0};
  if (!witness_->send({std::to_string(signal)}) || ::poll(&answer, 1, kTimeoutMilliseconds) <= 0)
    return false;
  const auto reply = witness_->receive();
  return reply && reply->words.at(0) == std::to_string(signal);
}

std::optional<SignalRelay::Received> SignalRelay::receive() const {
  signalfd_siginfo info{};
  if (::read(fd(), &info, sizeof info) != sizeof info) return std::nullopt;
  const auto signal = static_cast<int>(info.ssi_signo);
  const bool is_for_us = signal == SIGCHLD || signal == SIGCONT || signal == SIGWINCH;
  return Received{signal, !is_for_us && has_witnessed(signal)};
}

int serve_as_witness() {
  // Some programs, such as Slurm, signal the processes of a job one by one.
  constexpr timespec kTimeout = {0, 50'000'000};
  block_signals_in_this_thread();
  set_process_name(kWitnessName);
  const Channel channel{Descriptor(STDIN_FILENO)};
  channel.send({"ready"});
  while (const auto question = channel.receive()) {
    const sigset_t asked = signal_set({std::stoi(question->words.at(0))});
    channel.send({std::to_string(::sigtimedwait(&asked, nullptr, &kTimeout))});
  }
  return 0;
}

void take_default_action(int signal) {
  const sigset_t one = signal_set({signal});
  const bool stops = signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
  if (!stops) ::prctl(PR_SET_DUMPABLE, 0);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  ::pthread_sigmask(SIG_UNBLOCK, &one, nullptr);
  ::pthread_sigmask(SIG_BLOCK, &one, nullptr);
}

}  // namespace sweep
