#include "orchestrator/cli/confirm.h"

#include <unistd.h>

#include <array>
#include <cstdio>

#include "orchestrator/app/messages.h"
#include "orchestrator/base/text.h"

namespace sweep {

bool is_confirmed(const std::string& question) {
  if (::isatty(STDIN_FILENO) == 0 || ::isatty(STDERR_FILENO) == 0) return true;
  say(question + " [y/N]");
  std::array<char, 64> answer{};
  if (std::fgets(answer.data(), answer.size(), stdin) == nullptr) return false;
  const std::string word = lowercase(trim(answer.data()));
  return word == "y" || word == "yes";
}

}  // namespace sweep
