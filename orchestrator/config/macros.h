#pragma once

// Expands the ${...} macros in `command` and `env`.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/model/space.h"

namespace sweep {

// It is a macro only in a sweep that has the key of that name, so that a parameter may have the name too.
inline constexpr std::string_view kConfigFileMacro = "config_file";

// The values of the macros for one attempt.
struct MacroValues {
  Point point;
  Fields flat_point;                    // see `Space::flatten`
  std::vector<std::string> parameters;  // all names, even those that `when` removes from the point
  std::string program;
  std::string interpreter;
  std::string workdir;
  std::string trial;
  std::string trial_dir;
  std::string trial_seed;
  std::string config_file;
  bool is_for_hydra = false;  // the script uses it
  // These are called only if the macro is used, since one reserves a port and the other writes a file.
  std::function<std::string()> port;
  std::function<std::string()> args_json_file;
};

std::vector<std::string> builtin_macros();

// Whether the macro expands to several words, as ${args} does. Such a macro must be a word of its own.
bool is_word_list_macro(std::string_view name);

// The parameter that ${name} stands for, if any.
std::optional<std::string> parameter_of_macro(std::string_view name,
                                              const std::vector<std::string>& parameters);

// Returns the name inside each ${...} of the word.
std::vector<std::string> macros_in(std::string_view word);

// Whether the word uses a parameter that `when` removed from this point. Such a word is dropped from the
// command, and such a variable from the environment.
bool uses_absent_parameter(std::string_view word, const MacroValues& values);

// Whether the value holds a macro that a parameter may use, such as ${trial_seed}.
bool has_trial_macros(const Value& value);
// Expands only those, so that a text such as Hydra's ${model.lr} stays. ${trial}, ${trial_seed} or ${port}
// alone becomes a number.
Value expand_trial_macros(const Value& value, const MacroValues& values);

// Unknown macros are left as written. The result of a macro is never expanded again.
std::string expand_word(std::string_view word, const MacroValues& values);
std::vector<std::string> expand_command(const std::vector<std::string>& words, const MacroValues& values);

}  // namespace sweep
