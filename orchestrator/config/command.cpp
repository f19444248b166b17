#include "orchestrator/config/command.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/config/hydra.h"
#include "orchestrator/config/macros.h"
#include "orchestrator/config/notebook.h"
#include "orchestrator/config/scalars.h"
#include "orchestrator/config/shell_words.h"

namespace sweep {
namespace {

// Warns of macros that will not be expanded, and records which parameters the macros pass to the program.
class MacroChecker {
 public:
  MacroChecker(const SweepSpec& spec, bool has_config_file, Diagnostics& diagnostics)
      : parameters_(spec.space.names()), has_config_file_(has_config_file), diagnostics_(diagnostics) {}

  void check(const std::string& word, const Location& where, bool is_command_word) {
    for (const std::string& name : macros_in(word)) {
      const std::string macro = "${" + name + "}";
      if (name == kConfigFileMacro && has_config_file_) {
        passes_config_file_ = true;
      } else if (const auto parameter = parameter_of_macro(name, parameters_)) {
        passed_.insert(*parameter);
      } else if (is_word_list_macro(name) && (word != macro || !is_command_word)) {
        diagnostics_.warn(where,
                          macro + " stays as written here: it works only as a word of its own in 'command'");
      } else if (std::ranges::find(builtins_, name) != builtins_.end()) {
        if (name.starts_with("args")) passed_.insert(parameters_.begin(), parameters_.end());
        if (std::ranges::find(parameters_, name) != parameters_.end() && word != macro) {
          diagnostics_.warn(
              where, fmt::format("{} is a built-in macro; the parameter is ${{params.{}}}", macro, name));
        }
      } else if (!name.starts_with("envvar:")) {
        warn_unknown(name, word, where);
      }
    }
  }

  bool passes(const std::string& parameter) const {
    return std::ranges::any_of(passed_, [&](const std::string& name) {
      return name == parameter || parameter.starts_with(name + ".");
    });
  }
  bool passes_any() const { return !passed_.empty(); }
  bool passes_config_file() const { return passes_config_file_; }

 private:
  void warn_unknown(std::string name, const std::string& word, const Location& where) {
    // W&B also has macros with two braces, which end one later than ours.
    if (name.starts_with('{') && word.find("${" + name + "}}") != std::string::npos) name += '}';
    std::vector<std::string> known = builtins_;
    known.insert(known.end(), parameters_.begin(), parameters_.end());
    std::string hint = did_you_mean(name, known);
    if (name == kConfigFileMacro) hint = "; name the file with the key 'config_file'";
    if (hint.empty() && environment_variable(name))
      hint = fmt::format("; for the environment variable, write ${{envvar:{}}}", name);
    diagnostics_.warn(where, fmt::format("{} is not a macro or a parameter, and stays as written{}",
                                         in_quotes("${" + name + "}"), hint));
  }

  std::vector<std::string> parameters_;
  std::vector<std::string> builtins_ = builtin_macros();
  std::set<std::string> passed_;
  bool has_config_file_;
  bool passes_config_file_ = false;
  Diagnostics& diagnostics_;
};

std::vector<Node> read_words(const Node& command, const Diagnostics& diagnostics) {
  std::vector<Node> words = command.children;
  if (command.kind == Node::Kind::kScalar) {
    const auto texts = split_shell_words(command.text);
    if (!texts) diagnostics.fail(command.where, "a quote in 'command' is never closed; add the closing one");
    for (const std::string& text : *texts)
      words.push_back({.kind = Node::Kind::kScalar, .where = command.where, .text = text});
  }
  if (words.empty() || command.kind == Node::Kind::kMap)
    fail_expecting(command, "one line, or a list of at least one word", diagnostics);
  for (const Node& word : words) {
    if (word.kind != Node::Kind::kScalar)
      diagnostics.fail(word.where, "each word of 'command' must be text; put this one in quotes");
  }
  return words;
}

void warn_of_shell_syntax(const Node& word, Diagnostics& diagnostics) {
  static const std::set<std::string> kOperators = {"|", "||", "&&", ";", ">", ">>", "<", "2>", "2>&1", "&"};
  const std::string& text = word.text;
  const bool is_variable = text.size() > 1 && text[0] == '$' && text[1] >= 'A' && text[1] <= 'Z' &&
                           text.find(' ') == std::string::npos;
  if (kOperators.contains(text) || is_variable || text.starts_with('>') || text.starts_with("2>") ||
      text.starts_with("~/")) {
    diagnostics.warn(word.where,
                     fmt::format("no shell runs, so {} reaches the program as an argument; put such a "
                                 "command in a script, or use ${{envvar:NAME}} for a variable",
                                 in_quotes(word.text)));
  }
}

void warn_of_joined_options(const Node& word, Diagnostics& diagnostics) {
  const auto blank = word.text.find(' ');
  if (word.text.starts_with("--") && blank != std::string::npos && word.text.find('=') > blank) {
    diagnostics.warn(word.where,
                     fmt::format("{} reaches the program as one argument; give each word a line of its own",
                                 in_quotes(word.text)));
  }
}

Variables read_env(const Node& env, MacroChecker& macros, const Diagnostics& diagnostics) {
  if (env.kind != Node::Kind::kMap)
    fail_expecting(env, "a map, such as {TF_CPP_MIN_LOG_LEVEL: 2}", diagnostics);
  Variables variables;
  for (const Node& entry : env.children) {
    if (entry.key.empty() || entry.key.find('=') != std::string::npos) {
      diagnostics.fail(entry.key_where,
                       "a variable's name cannot be empty or contain '='; write NAME: value");
    }
    if (!entry.children.empty()) fail_expecting(entry, "text or a number", diagnostics);
    macros.check(entry.text, entry.where, false);
    variables[entry.key] = entry.text;
  }
  return variables;
}

void warn_of_unpassed_parameters(const Space& space, const MacroChecker& macros, const Location& where,
                                 Diagnostics& diagnostics) {
  std::vector<std::string> unpassed;
  for (const Parameter& parameter : space.parameters()) {
    if ((parameter.varies() || parameter.formula) && !macros.passes(parameter.name) &&
        !space.is_formula_input(parameter.name))
      unpassed.push_back(in_quotes(parameter.name));
  }
  if (space.parameters().empty() || (macros.passes_any() && unpassed.empty())) return;
  diagnostics.warn(where, fmt::format("the command {}; add ${{args}}, unless the program reads SWEEP_PARAMS",
                                      macros.passes_any() ? "does not pass " + join(unpassed, ", ")
                                                          : "passes no parameter"));
}

std::vector<std::string> default_command(const SweepSpec& spec, bool has_config_file) {
  if (is_notebook(spec.program)) return {"${interpreter}", "${program}"};
  const bool is_python = spec.program.ends_with(".py");
  std::vector<std::string> command = {"${program}"};
  if (is_python) command.insert(command.begin(), "${interpreter}");
  if (has_config_file || (is_python && spec.injects_globals)) return command;
  const bool is_for_hydra =
      is_python && uses_hydra(try_read_file(spec.frozen(spec.workdir / spec.program)).value_or(""));
  command.emplace_back(is_for_hydra ? "${args_hydra}" : "${args}");
  return command;
}

}  // namespace

bool is_used_by_sweep_file(const SweepSpec& spec, const std::string& parameter) {
  std::vector<std::string> words = spec.command;
  for (const auto& [name, text] : spec.env) words.push_back(text);
  for (const std::string& word : words) {
    for (const std::string& macro : macros_in(word)) {
      const std::string used = parameter_of_macro(macro, spec.space.names()).value_or("");
      if (used == parameter || parameter.starts_with(used + ".") ||
          (used.empty() && macro.starts_with("args")))
        return true;
    }
  }
  return spec.space.is_formula_input(parameter);
}

void read_command(const Node& root, SweepSpec& spec, Diagnostics& diagnostics) {
  const Node* config_file = root.find_non_null("config_file");
  MacroChecker macros(spec, config_file != nullptr, diagnostics);
  if (const Node* env = root.find_non_null("env")) spec.env = read_env(*env, macros, diagnostics);
  if (const Node* program = root.find_non_null("program")) spec.program = read_text(*program, diagnostics);

  if (spec.program.find(' ') != std::string::npos && spec.program.starts_with("python")) {
    diagnostics.fail(root.find_non_null("program")->where,
                     "'program' is one file; name the script alone, or put the whole line under 'command'");
  }

  const Node* command = root.find_non_null("command");
  if (command != nullptr && spec.source.is_watched) {
    for (const Node& word : read_words(*command, diagnostics)) spec.command.push_back(word.text);
    return;
  }
  if (command != nullptr) {
    for (const Node& word : read_words(*command, diagnostics)) {
      macros.check(word.text, word.where, true);
      warn_of_shell_syntax(word, diagnostics);
      warn_of_joined_options(word, diagnostics);
      spec.command.push_back(word.text);
    }
  } else {
    spec.command = default_command(spec, config_file != nullptr);
  }
  if (find_notebook_word(spec)) spec.injects_globals = true;
  if (command != nullptr && !spec.injects_globals && config_file == nullptr)
    warn_of_unpassed_parameters(spec.space, macros, command->key_where, diagnostics);
  const bool may_be_python = spec.program.ends_with(".py") || spec.program.ends_with(".sh") ||
                             std::ranges::any_of(spec.command, [](const std::string& word) {
                               return word.ends_with(".py") || word.ends_with(".sh") ||
                                      word.find("python") != std::string::npos || word == "${interpreter}";
                             });
  if (config_file != nullptr && !may_be_python && !macros.passes_config_file() &&
      !spec.starts_in_trial_folder) {
    diagnostics.warn(
        config_file->where,
        "only Python gets the trial's copy by the original's name; pass ${config_file} in 'command'");
  }
}

}  // namespace sweep
