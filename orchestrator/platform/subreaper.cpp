#include "orchestrator/platform/subreaper.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "orchestrator/base/threads.h"
#include "orchestrator/platform/process_table.h"

namespace sweep {

std::vector<pid_t> become_subreaper() {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::vector<pid_t> inherited;
  siginfo_t ignored{};
  if (::waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) != 0) return inherited;
  for (const ProcessInfo& process : descendants_of(::getpid())) inherited.push_back(process.pid);
  return inherited;
}

void set_process_name(const char* name) {
  ::prctl(PR_SET_NAME, name);
}

// setsid would do this too, but a new session gets its own scheduler autogroup, and so escapes `nice`.
void leave_terminal() {
  if (const Descriptor terminal = try_open("/dev/tty", O_RDWR | O_NOCTTY | O_NONBLOCK))
    ::ioctl(terminal.get(), TIOCNOTTY);
}

ChildExitWatch::ChildExitWatch() {
  block_signals_in_this_thread();
  sigset_t wanted;
  ::sigemptyset(&wanted);
  ::sigaddset(&wanted, SIGCHLD);
  ::sigaddset(&wanted, SIGCONT);
  signals_ = Descriptor(::signalfd(-1, &wanted, SFD_CLOEXEC | SFD_NONBLOCK));
}

// One read is enough, because the kernel merges pending signals of the same number.
bool ChildExitWatch::clear() const {
  std::array<signalfd_siginfo, 2> signals{};
  return ::read(signals_.get(), signals.data(), sizeof signals) > 0 &&
         (signals[0].ssi_signo == SIGCONT || signals[1].ssi_signo == SIGCONT);
}

std::string path_of_descriptor(int fd) {
  return "/proc/" + std::to_string(::getpid()) + "/fd/" + std::to_string(fd);
}

}  // namespace sweep
