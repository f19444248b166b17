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
  constexpr std::string_view kLabel = "warning:";
  const Terminal terminal(STDERR_FILENO);
  const std::string text = message.find('\n') == std::string::npos
                               ? terminal.wrap(printable(message), "warning: ", "  ")
                               : "warning: " + printable_lines(message);
  try_write(STDERR_FILENO, terminal.paint(TextStyle::kWarning, kLabel) + text.substr(kLabel.size()) + "\n");
}

}  // namespace sweep
