#include "orchestrator/platform/foreground.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "orchestrator/base/signals.h"
#include "orchestrator/platform/subreaper.h"
#include "orchestrator/platform/termination.h"

namespace sweep {

ForegroundResult run_in_foreground(SpawnRequest request) {
  sigset_t awaited;
  sigset_t earlier;
  ::sigemptyset(&awaited);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM}) ::sigaddset(&awaited, signal);
  request.ignores_hangup = is_signal_ignored(SIGHUP);
  if (!request.ignores_hangup) ::sigaddset(&awaited, SIGHUP);
  ::sigprocmask(SIG_BLOCK, &awaited, &earlier);
  const std::vector<pid_t> inherited = become_subreaper();

  request.own_process_group = false;
  ForegroundResult result{.spawned = spawn(request)};
  int status = 0;
  while (result.spawned.error == 0 && ::waitpid(result.spawned.pid, &status, WNOHANG) == 0) {
    siginfo_t received{};
    const int signal = ::sigwaitinfo(&awaited, &received);
    if (signal < 0 || signal == SIGCHLD) continue;
    result.interruption = signal;
    // A signal from the terminal has already gone to the whole process group.
    if (received.si_code != SI_KERNEL) ::kill(result.spawned.pid, signal);
  }
  if (WIFSIGNALED(status)) result.signal = WTERMSIG(status);
  result.code = WEXITSTATUS(status);

  kill_descendants(inherited);
  ::sigprocmask(SIG_SETMASK, &earlier, nullptr);
  return result;
}

}  // namespace sweep
