#pragma once

// The ${...} of `command` and `env`.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/model/space.h"

namespace sweep {

// What macros stand for in one attempt.
struct MacroValues {
  Point point;
  std::vector<std::string> parameters;  // with those that `when` leaves out of the point
  std::string program;
  std::string interpreter;
  std::string workdir;
  std::string trial;
  std::string trial_dir;
  std::string trial_seed;
  // Called only when the macro is used, since they take a port and write a file.
  std::function<std::string()> port;
  std::function<std::string()> args_json_file;
};

std::vector<std::string> builtin_macros();

// Macros such as ${args}, which become several words and so must be a word of their own.
bool is_word_list_macro(std::string_view name);

// The parameter that ${name} stands for, if any.
std::optional<std::string> parameter_of_macro(std::string_view name,
                                              const std::vector<std::string>& parameters);

// The names inside each ${...}.
std::vector<std::string> macros_in(std::string_view word);

// Such a word is left out of a command, and such a variable out of the environment.
bool names_absent_parameter(std::string_view word, const MacroValues& values);

// Unknown macros stay as written, and what a macro stands for is never expanded again.
std::string expand_word(std::string_view word, const MacroValues& values);
std::vector<std::string> expand_command(const std::vector<std::string>& words, const MacroValues& values);

}  // namespace sweep
