#include "orchestrator/exec/local/guardian.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>

#include "orchestrator/exec/local/guarded_tree.h"
#include "orchestrator/exec/local/guardian_protocol.h"
#include "orchestrator/exec/local/trial_template.h"
#include "orchestrator/platform/channel.h"

namespace sweep::guardian {
namespace {

// Only SIGKILL reaches us now. Returns a descriptor that is readable when a child has ended.
Descriptor become_guardian() {
  ::prctl(PR_SET_NAME, kProcessName);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  // A trial that asks the terminal for a password then fails, where a background job would hang.
  // setsid would do the same, but would also let trials escape `nice` through autogrouping.
  if (const Descriptor terminal = try_open("/dev/tty", O_RDWR | O_NOCTTY | O_NONBLOCK))
    ::ioctl(terminal.get(), TIOCNOTTY);
  sigset_t signals;
  ::sigfillset(&signals);
  ::sigprocmask(SIG_SETMASK, &signals, nullptr);
  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGCHLD);
  return Descriptor(::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
}

class Guardian {
 public:
  void serve() {
    while (wait_for_news()) {
      if (!tree_) continue;
      tree_->check_memory_if_due();
      if (tree_->has_ended()) finish();
    }
    if (tree_) finish();
  }

 private:
  // False once the orchestrator is gone.
  bool wait_for_news() {
    std::array<pollfd, 2> sources = {{{channel_.fd(), POLLIN, 0}, {children_.get(), POLLIN, 0}}};
    const auto wait = tree_ ? tree_->time_to_next_check() : std::nullopt;
    ::poll(sources.data(), sources.size(), wait ? static_cast<int>(std::ceil(*wait * 1000)) : -1);
    // Reaped first, so that a trial that has just ended by itself does not count as stopped.
    signalfd_siginfo ignored{};
    while (::read(children_.get(), &ignored, sizeof ignored) > 0) continue;
    if (tree_) tree_->reap();
    if (sources[0].revents == 0) return true;

    const auto message = channel_.receive();
    if (!message) return false;
    if (message->words.at(0) == kTemplate) template_.emplace(decode_job(message->words).request);
    if (message->words.at(0) == kLaunch) launch(*message);
    if (message->words.at(0) == kSignal && tree_) tree_->signal(std::stoi(message->words.at(1)));
    return true;
  }

  void launch(const Channel::Message& message) {
    Job job = decode_job(message.words);
    const auto readiness = template_ ? template_->make_ready(channel_) : TrialTemplate::Readiness::kUnusable;
    if (readiness == TrialTemplate::Readiness::kInterrupted) {
      channel_.send(encode(Ending{.wait_status = W_EXITCODE(0, SIGKILL), .was_stopped = true}));
      return;
    }
    const Seconds now = monotonic_seconds();
    const auto forked =
        readiness == TrialTemplate::Readiness::kReady ? template_->fork(message) : std::nullopt;
    if (template_ && !forked) {
      channel_.send({kWarning, "trials start cold, because " + template_->why_unusable()});
      template_.reset();
    }
    job.request.standard_streams = {nothing_.get(), message.descriptors.at(0).get(),
                                    message.descriptors.at(1).get()};
    const Spawned spawned = forked ? Spawned{.pid = *forked} : spawn(job.request);
    if (spawned.error != 0) {
      channel_.send(encode(Ending{.spawned = spawned}));
      return;
    }
    channel_.send({kStarted, std::to_string(spawned.pid), fmt::format("{:.6f}", now), forked ? "warm" : ""});
    tree_.emplace(spawned.pid, job.memory_limit,
                  forked ? std::vector{template_->pid()} : std::vector<pid_t>());
  }

  void finish() {
    const Ending ending = tree_->finish([&](const std::string& warning) {
      channel_.send({kWarning, warning});
    });
    tree_.reset();
    channel_.send(encode(ending));
  }

  Descriptor children_ = become_guardian();
  Descriptor nothing_ = open_file("/dev/null", O_RDONLY);
  Channel channel_{Descriptor(STDIN_FILENO)};
  std::optional<TrialTemplate> template_;
  std::optional<GuardedTree> tree_;
};

}  // namespace

int serve() {
  Guardian().serve();
  return 0;
}

}  // namespace sweep::guardian
