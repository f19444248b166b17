#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <string_view>

#include "orchestrator/cli/app.h"
#include "orchestrator/cli/completion.h"
#include "orchestrator/exec/local/guardian.h"
#include "orchestrator/exec/local/guardian_protocol.h"
#include "orchestrator/exec/slurm/node_agent.h"

int main(int argc, char** argv) {
  if (argc == 1 && std::string_view(argv[0]) == sweep::guardian::kProcessName)
    return sweep::guardian::serve();

  // If a standard stream were closed, the next file opened would take its number, and its messages.
  for (int fd = 0; fd <= STDERR_FILENO; ++fd) {
    if (::fcntl(fd, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
  // Left ignored by a parent, it would make the kernel discard our children's exit statuses.
  std::signal(SIGCHLD, SIG_DFL);
  if (argc > 1 && std::string_view(argv[1]) == sweep::slurm::kAgentFlag)
    return sweep::slurm::serve_as_agent({argv, argv + argc});
  if (argc > 1 && std::string_view(argv[1]) == sweep::kCompleteFlag)
    return sweep::print_completions({argv + 2, argv + argc});
  return sweep::run_command_line(argc, argv);
}
