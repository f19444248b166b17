#include "orchestrator/app/messages.h"

#include <unistd.h>

#include <cstdio>

#include "orchestrator/base/file.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/views/terminal.h"

namespace sweep {
namespace {

std::function<void(const std::string&)>& warning_callback() {
  static std::function<void(const std::string&)> callback;
  return callback;
}

void tell_listener(const std::string& text) {
  if (warning_callback()) warning_callback()(printable_lines(text));
}

}  // namespace

WarningListener::WarningListener(std::function<void(const std::string&)> on_warning) {
  warning_callback() = std::move(on_warning);
}

WarningListener::~WarningListener() {
  warning_callback() = nullptr;
}

void say(const std::string& lines) {
  std::fflush(stdout);
  try_write(STDERR_FILENO, printable_lines(lines) + "\n");
}

void warn_at_location(const std::string& lines) {
  tell_listener(lines);
  say(lines);
}

void warn(const std::string& message) {
  tell_listener(message);
  std::fflush(stdout);
  constexpr std::string_view kLabel = "warning:";
  const Terminal terminal(STDERR_FILENO);
  const std::string text = message.find('\n') == std::string::npos
                               ? terminal.wrap(printable(message), "warning: ", "  ")
                               : "warning: " + printable_lines(message);
  try_write(STDERR_FILENO, terminal.paint(TextStyle::kWarning, kLabel) + text.substr(kLabel.size()) + "\n");
}

}  // namespace sweep
