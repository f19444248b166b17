#include "orchestrator/config/given_values.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/base/utf8.h"
#include "orchestrator/config/macros.h"
#include "orchestrator/config/yaml.h"
#include "orchestrator/model/requested_point.h"

namespace sweep {
namespace {

// A value outside the space is allowed, unless it looks like a slip.
std::string problem_with_outside_value(const Parameter& parameter, const Value& value) {
  constexpr std::int64_t kMaxChoicesCompared = 100;
  std::vector<std::string> texts;
  bool has_only_numbers = true;
  for (std::int64_t i = 0; i < std::min(parameter.choices.size(), kMaxChoicesCompared); ++i) {
    const Value choice = parameter.choices.at(i);
    has_only_numbers &= choice.is_number();
    if (choice.kind() == Value::Kind::kText) texts.push_back(choice.argument());
  }
  const std::string name = in_quotes(parameter.name);
  if (has_only_numbers && !value.is_number() && !has_trial_macros(value))
    return fmt::format("{} takes one number, not {}", name, in_quotes(value.argument()));
  if (value.kind() == Value::Kind::kList && parameter.example().kind() != Value::Kind::kList)
    return fmt::format("{} takes one value here, not a list; give a point for each", name);
  // A name such as resnet50 is close to resnet18 without being a typo of it.
  const auto without_digits = [](std::string text) {
    std::erase_if(text, [](char c) { return c >= '0' && c <= '9'; });
    return text;
  };
  const auto near = has_trial_macros(value) ? std::nullopt : closest(value.argument(), texts);
  if (!near || without_digits(*near) == without_digits(value.argument())) return "";
  return fmt::format("{} is never {}; did you mean {}? If not, add it to the parameter's values", name,
                     in_quotes(value.argument()), in_quotes(*near));
}

}  // namespace

std::string add_given_value(const std::string& name, const Value& value, const Space& space,
                            GivenValues& given) {
  const auto parameter = std::ranges::find(space.parameters(), name, &Parameter::name);
  if (parameter == space.parameters().end()) {
    const std::vector<std::string> names = space.names();
    if (std::ranges::count(names, name) == 0) {
      const std::string hint = did_you_mean(name, names);
      return fmt::format("there is no parameter {}{}", in_quotes(name),
                         hint.empty() ? "; there are " + printable(join(names, ", ")) : hint);
    }
    if (value.kind() != Value::Kind::kMap)
      return in_quotes(name) + " is a group; give a map of its parameters";
    for (const Field& member : value.fields()) {
      if (std::string problem = add_given_value(name + "." + member.name, member.value, space, given);
          !problem.empty())
        return problem;
    }
    return "";
  }
  if (parameter->formula)
    return in_quotes(name) + " is computed; give the parameters that it is made of instead";
  if (find_field(given.values, name) != nullptr)
    return in_quotes(name) + " is given twice; a point has one value of each";
  given.values.push_back({name, value});
  if (is_in_space(*parameter, value)) return "";
  given.outside.push_back(printable(name + "=" + value.argument()));
  return problem_with_outside_value(*parameter, value);
}

GivenValues read_assignments(const std::vector<std::string>& words, const Space& space) {
  GivenValues given;
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos || equals == 0 || equals + 1 == word.size() || !is_valid_utf8(word))
      throw UsageError(fmt::format("expected NAME=VALUE, as in lr=0.003, not {}", in_quotes(word)));
    const std::string name = word.substr(0, equals);
    const std::string text = word.substr(equals + 1);
    // The shell has taken the quotes from a choice such as "0.1" or "a: b".
    const auto parameter = std::ranges::find(space.parameters(), name, &Parameter::name);
    const bool is_text = parameter != space.parameters().end() && is_in_space(*parameter, text);
    const Value value = is_text ? Value(text) : parse_yaml(text, Diagnostics(name)).value();
    if (const std::string problem = add_given_value(name, value, space, given); !problem.empty())
      throw UsageError(problem);
  }
  return given;
}

}  // namespace sweep
