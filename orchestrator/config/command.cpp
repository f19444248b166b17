#include "orchestrator/config/command.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/config/macros.h"
#include "orchestrator/config/scalars.h"
#include "orchestrator/config/shell_words.h"

namespace sweep {
namespace {

// Warns of macros that will not be expanded, and records which parameters the macros pass to the program.
class MacroChecker {
 public:
  MacroChecker(const Space& space, Diagnostics& diagnostics)
      : parameters_(space.names()), diagnostics_(diagnostics) {}

  void check(const std::string& word, const Location& where, bool is_command_word) {
    for (const std::string& name : macros_in(word)) {
      const std::string macro = "${" + name + "}";
      if (const auto parameter = parameter_of_macro(name, parameters_)) {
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
        warn_unknown(name, where);
      }
    }
  }

  bool passes(const std::string& parameter) const {
    return std::ranges::any_of(passed_, [&](const std::string& name) {
      return name == parameter || parameter.starts_with(name + ".");
    });
  }
  bool passes_any() const { return !passed_.empty(); }

 private:
  void warn_unknown(const std::string& name, const Location& where) {
    std::vector<std::string> known = builtins_;
    known.insert(known.end(), parameters_.begin(), parameters_.end());
    std::string hint = did_you_mean(name, known);
    if (hint.empty() && environment_variable(name))
      hint = fmt::format("; for the environment variable, write ${{envvar:{}}}", name);
    diagnostics_.warn(where, fmt::format("{} is not a macro or a parameter, and stays as written{}",
                                         in_quotes("${" + name + "}"), hint));
  }

  std::vector<std::string> parameters_;
  std::vector<std::string> builtins_ = builtin_macros();
  std::set<std::string> passed_;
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
    if (parameter.varies() && !macros.passes(parameter.name)) unpassed.push_back(in_quotes(parameter.name));
  }
  if (space.parameters().empty() || (macros.passes_any() && unpassed.empty())) return;
  diagnostics.warn(where, fmt::format("the command {}; add ${{args}}, unless the program reads SWEEP_PARAMS",
                                      macros.passes_any() ? "does not pass " + join(unpassed, ", ")
                                                          : "passes no parameter"));
}

}  // namespace

void read_command(const Node& root, SweepSpec& spec, Diagnostics& diagnostics) {
  MacroChecker macros(spec.space, diagnostics);
  if (const Node* env = root.find_non_null("env")) spec.env = read_env(*env, macros, diagnostics);
  if (const Node* program = root.find_non_null("program")) spec.program = read_text(*program, diagnostics);

  if (spec.program.find(' ') != std::string::npos && spec.program.starts_with("python")) {
    diagnostics.fail(root.find_non_null("program")->where,
                     "'program' is one file; name the script alone, or put the whole line under 'command'");
  }

  if (const Node* command = root.find_non_null("command")) {
    for (const Node& word : read_words(*command, diagnostics)) {
      macros.check(word.text, word.where, true);
      warn_of_shell_syntax(word, diagnostics);
      warn_of_joined_options(word, diagnostics);
      spec.command.push_back(word.text);
    }
    if (!spec.injects_globals)
      warn_of_unpassed_parameters(spec.space, macros, command->key_where, diagnostics);
  } else if (spec.program.ends_with(".py")) {
    spec.command = {"${interpreter}", "${program}"};
    if (!spec.injects_globals) spec.command.emplace_back("${args}");
  } else {
    spec.command = {"${program}", "${args}"};
  }
}

}  // namespace sweep
