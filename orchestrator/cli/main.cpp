#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <string_view>

#include "orchestrator/app/executors.h"
#include "orchestrator/cli/command_line.h"
#include "orchestrator/cli/completion.h"

int main(int argc, char** argv) {
  // If a standard stream were closed, the next file opened would take its number, and its messages.
  for (int fd = 0; fd <= STDERR_FILENO; ++fd) {
    if (::fcntl(fd, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
  // Left ignored by a parent, it would make the kernel discard our children's exit statuses.
  std::signal(SIGCHLD, SIG_DFL);
  try {
    if (const auto status = sweep::run_helper_process({argv, argv + argc})) return *status;
  } catch (const std::exception& error) {
    return sweep::report_error(error);
  }
  if (argc > 1 && std::string_view(argv[1]) == sweep::kCompleteFlag)
    return sweep::print_completions({argv + 2, argv + argc});
  return sweep::run_command_line(argc, argv);
}
