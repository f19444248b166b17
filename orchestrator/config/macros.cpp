#include "orchestrator/config/macros.h"

#include <algorithm>
#include <map>
#include <utility>

#include "orchestrator/base/environment.h"
#include "orchestrator/config/hydra.h"

namespace sweep {
namespace {

using WordList = std::vector<std::string>;
using TextMacro = std::string (*)(const MacroValues&);
using WordListMacro = WordList (*)(const MacroValues&);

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

template <typename Write>
WordList for_each_parameter(const Fields& parameters, Write write) {
  WordList words;
  for (const Field& parameter : parameters) std::ranges::move(write(parameter), std::back_inserter(words));
  return words;
}

// For the macros that W&B has too. Their users may have written a text in Hydra's grammar themselves.
WordList lenient_hydra_overrides(const std::string& prefix, const MacroValues& values) {
  return for_each_parameter(values.flat_point, [&](const Field& p) {
    const bool stays = p.value.kind() == Value::Kind::kText && is_written_for_hydra(p.value.argument());
    return WordList{prefix + p.name + "=" + (stays ? p.value.argument() : hydra_value(p.value))};
  });
}

WordList hydra_overrides(const MacroValues& values) {
  WordList words = for_each_parameter(
      values.flat_point, [](const Field& p) { return WordList{p.name + "=" + hydra_value(p.value)}; });
  if (find_field(values.flat_point, "hydra.run.dir") == nullptr)
    words.push_back("hydra.run.dir=" + hydra_value(values.trial_dir));
  return words;
}

WordList flag_unless_false(const Field& p) {
  if (p.value.kind() != Value::Kind::kBoolean) return WordList{"--" + assignment(p)};
  return p.value.real() != 0 ? WordList{"--" + p.name} : WordList{};
}

const std::map<std::string_view, WordListMacro>& word_list_macros() {
  static const std::map<std::string_view, WordListMacro> kMacros = {
      {"args",
       [](const MacroValues& v) {
         return for_each_parameter(v.point, [](const Field& p) { return WordList{"--" + assignment(p)}; });
       }},
      {"args_no_hyphens",
       [](const MacroValues& v) {
         if (v.is_for_hydra) return lenient_hydra_overrides("", v);
         return for_each_parameter(v.point, [](const Field& p) { return WordList{assignment(p)}; });
       }},
      {"args_no_equals",
       [](const MacroValues& v) {
         return for_each_parameter(v.point, [](const Field& p) {
           return WordList{"--" + p.name, p.value.argument()};
         });
       }},
      {"args_hydra", hydra_overrides},
      {"args_append_hydra", [](const MacroValues& v) { return lenient_hydra_overrides("+", v); }},
      {"args_override_hydra", [](const MacroValues& v) { return lenient_hydra_overrides("++", v); }},
      {"args_no_boolean_flags",
       [](const MacroValues& v) { return for_each_parameter(v.point, flag_unless_false); }},
  };
  return kMacros;
}

bool is_number_macro(std::string_view name) {
  return name == "trial" || name == "trial_seed" || name == "port";
}

bool is_trial_macro(std::string_view name) {
  return is_number_macro(name) || name == "trial_dir" || name == "workdir" ||
         name.starts_with(kVariablePrefix);
}

// A built-in macro hides a parameter of the same name. That parameter is still available as ${params.NAME}.
std::optional<std::string_view> parameter_name_in(std::string_view macro) {
  if (text_macros().contains(macro) || is_word_list_macro(macro)) return std::nullopt;
  return macro.starts_with(kParameterPrefix) ? macro.substr(kParameterPrefix.size()) : macro;
}

std::optional<std::string> text_of(std::string_view macro, const MacroValues& values) {
  if (const auto builtin = text_macros().find(macro); builtin != text_macros().end())
    return builtin->second(values);
  if (macro == kConfigFileMacro && !values.config_file.empty()) return values.config_file;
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

bool has_trial_macros(const Value& value) {
  if (value.kind() == Value::Kind::kText)
    return std::ranges::any_of(macros_in(value.argument()), is_trial_macro);
  return std::ranges::any_of(value.items(), has_trial_macros) ||
         std::ranges::any_of(value.fields(), has_trial_macros, &Field::value);
}

Value expand_trial_macros(const Value& value, const MacroValues& values) {
  if (!has_trial_macros(value)) return value;
  if (value.kind() == Value::Kind::kList) {
    std::vector<Value> items = value.items();
    for (Value& item : items) item = expand_trial_macros(item, values);
    return items;
  }
  if (value.kind() == Value::Kind::kMap) {
    Fields members = value.fields();
    for (Field& member : members) member.value = expand_trial_macros(member.value, values);
    return members;
  }
  const std::string written = value.argument();
  const std::string text = replace_macros(written, [&](std::string_view name) {
    return is_trial_macro(name) ? text_of(name, values) : std::nullopt;
  });
  const bool is_number = written.starts_with("${") && is_number_macro(written.substr(2, written.size() - 3));
  return is_number ? Value::number(text).value_or(text) : text;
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
    std::ranges::move(list->second(values), std::back_inserter(command));
  }
  return command;
}

}  // namespace sweep
