#include "orchestrator/app/messages.h"

#include <unistd.h>

#include <cstdio>

#include "orchestrator/base/file.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/views/terminal.h"

namespace sweep {

void say(const std::string& lines) {
  std::fflush(stdout);
  try_write(STDERR_FILENO, printable_lines(lines) + "\n");
}

void warn(const std::string& message) {
  std::fflush(stdout);
  try_write(STDERR_FILENO, Terminal(STDERR_FILENO).paint(TextStyle::kWarning, "warning:") + " ");
  say(message);
}

}  // namespace sweep
