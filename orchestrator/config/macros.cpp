#include "orchestrator/config/macros.h"

#include <algorithm>
#include <map>
#include <utility>

#include "orchestrator/base/environment.h"

namespace sweep {
namespace {

using WordList = std::vector<std::string>;
using TextMacro = std::string (*)(const MacroValues&);
using WordListMacro = WordList (*)(const Field&);

constexpr std::string_view kParameterPrefix = "params.";
constexpr std::string_view kVariablePrefix = "envvar:";

std::string assignment(const Field& parameter) {
  return parameter.name + "=" + parameter.value.argument();
}

const std::map<std::string_view, TextMacro>& text_macros() {
  static const std::map<std::string_view, TextMacro> kMacros = {
      {"env", [](const MacroValues&) { return std::string("/usr/bin/env"); }},
      {"interpreter", [](const MacroValues& v) { return v.interpreter; }},
      {"program", [](const MacroValues& v) { return v.program; }},
      {"args_json", [](const MacroValues& v) { return Value(v.point).json(); }},
      {"args_json_file", [](const MacroValues& v) { return v.args_json_file(); }},
      {"workdir", [](const MacroValues& v) { return v.workdir; }},
      {"trial", [](const MacroValues& v) { return v.trial; }},
      {"trial_dir", [](const MacroValues& v) { return v.trial_dir; }},
      {"trial_seed", [](const MacroValues& v) { return v.trial_seed; }},
      {"port", [](const MacroValues& v) { return v.port(); }},
  };
  return kMacros;
}

const std::map<std::string_view, WordListMacro>& word_list_macros() {
  static const std::map<std::string_view, WordListMacro> kMacros = {
      {"args", [](const Field& p) { return WordList{"--" + assignment(p)}; }},
      {"args_no_hyphens", [](const Field& p) { return WordList{assignment(p)}; }},
      {"args_no_equals",
       [](const Field& p) {
         return WordList{"--" + p.name, p.value.argument()};
       }},
      {"args_append_hydra", [](const Field& p) { return WordList{"+" + assignment(p)}; }},
      {"args_override_hydra", [](const Field& p) { return WordList{"++" + assignment(p)}; }},
      {"args_no_boolean_flags",
       [](const Field& p) {
         if (p.value.kind() != Value::Kind::kBoolean) return WordList{"--" + assignment(p)};
         return p.value.real() != 0 ? WordList{"--" + p.name} : WordList{};
       }},
  };
  return kMacros;
}

// A built-in macro hides a parameter of the same name. That parameter is still available as ${params.NAME}.
std::optional<std::string_view> parameter_name_in(std::string_view macro) {
  if (text_macros().contains(macro) || is_word_list_macro(macro)) return std::nullopt;
  return macro.starts_with(kParameterPrefix) ? macro.substr(kParameterPrefix.size()) : macro;
}

std::optional<std::string> text_of(std::string_view macro, const MacroValues& values) {
  if (const auto builtin = text_macros().find(macro); builtin != text_macros().end())
    return builtin->second(values);
  if (macro.starts_with(kVariablePrefix)) {
    return environment_variable(std::string(macro.substr(kVariablePrefix.size()))).value_or("");
  }
  const auto name = parameter_name_in(macro);
  const Value* value = name ? find_path(values.point, *name) : nullptr;
  return value == nullptr ? std::nullopt : std::optional(value->argument());
}

template <typename Replace>
std::string replace_macros(std::string_view word, Replace replace) {
  std::string out;
  for (auto close = word.find('}'); close != std::string_view::npos; close = word.find('}')) {
    const std::string_view piece = word.substr(0, close + 1);
    const auto open = piece.rfind("${");
    const auto text =
        open == std::string_view::npos ? std::nullopt : replace(piece.substr(open + 2, close - open - 2));
    out += text ? std::string(piece.substr(0, open)) + *text : std::string(piece);
    word.remove_prefix(piece.size());
  }
  return out += word;
}

}  // namespace

std::vector<std::string> builtin_macros() {
  std::vector<std::string> names;
  for (const auto& [name, macro] : text_macros()) names.emplace_back(name);
  for (const auto& [name, macro] : word_list_macros()) names.emplace_back(name);
  return names;
}

bool is_word_list_macro(std::string_view name) {
  return word_list_macros().contains(name);
}

std::optional<std::string> parameter_of_macro(std::string_view name,
                                              const std::vector<std::string>& parameters) {
  const auto parameter = parameter_name_in(name);
  if (!parameter || std::ranges::find(parameters, *parameter) == parameters.end()) return std::nullopt;
  return std::string(*parameter);
}

std::vector<std::string> macros_in(std::string_view word) {
  std::vector<std::string> names;
  replace_macros(word, [&](std::string_view name) {
    names.emplace_back(name);
    return std::optional<std::string>();
  });
  return names;
}

std::string expand_word(std::string_view word, const MacroValues& values) {
  return replace_macros(word, [&](std::string_view name) { return text_of(name, values); });
}

bool uses_absent_parameter(std::string_view word, const MacroValues& values) {
  return std::ranges::any_of(macros_in(word), [&](const std::string& macro) {
    const auto parameter = parameter_of_macro(macro, values.parameters);
    return parameter && find_path(values.point, *parameter) == nullptr;
  });
}

std::vector<std::string> expand_command(const std::vector<std::string>& words, const MacroValues& values) {
  WordList command;
  for (std::string_view previous; const std::string_view word : words) {
    const bool is_macro = word.starts_with("${") && word.ends_with('}');
    const std::string_view flag = std::exchange(previous, word);
    if (uses_absent_parameter(word, values)) {
      // In `--momentum ${momentum}`, drop the flag together with its value.
      if (is_macro && flag.starts_with('-') && flag.find_first_of("=$") == std::string_view::npos)
        command.pop_back();
      continue;
    }
    const auto list = word_list_macros().find(is_macro ? word.substr(2, word.size() - 3) : "");
    if (list == word_list_macros().end()) {
      command.push_back(expand_word(word, values));
      continue;
    }
    for (const Field& parameter : values.point)
      std::ranges::move(list->second(parameter), std::back_inserter(command));
  }
  return command;
}

}  // namespace sweep
