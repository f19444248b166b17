#include "orchestrator/config/formula.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/config/macros.h"
#include "orchestrator/config/sql_formula.h"

namespace sweep {
namespace {

// The example point, with one parameter changed to each of its first few values.
std::vector<Fields> sample_points(const Fields& example,
                                  const std::vector<ParameterDefinition>& definitions) {
  constexpr std::int64_t kMaxValues = 8;
  std::vector<Fields> points = {example};
  for (const ParameterDefinition& definition : definitions) {
    const Parameter& parameter = definition.parameter;
    for (std::int64_t i = 1; i < std::min(parameter.choices.size(), kMaxValues); ++i) {
      Fields point = example;
      std::ranges::find(point, parameter.name, &Field::name)->value = parameter.choices.at(i);
      points.push_back(std::move(point));
    }
  }
  return points;
}

// Returns a warning, or nothing.
std::optional<std::string> warning_about_result(const Formula& formula, const Fields& point) {
  Fields inputs;
  Fields as_reals;
  std::vector<std::string> shown;
  for (const std::string& name : formula.inputs()) {
    const Value& value = field(point, name);
    inputs.push_back({name, value});
    as_reals.push_back({name, value.kind() == Value::Kind::kInteger ? Value(value.real()) : value});
    shown.push_back(printable(name + "=" + value.argument()));
  }
  const std::string where = shown.empty() ? "" : " for " + join(shown, " ");
  const Value result = formula.evaluate(inputs).value_or(Value());
  if (result.is_null()) return fmt::format("this has no value{}, so that trial gets None", where);
  const Value exact = formula.evaluate(as_reals).value_or(Value());
  // An integer result, as of `units / 2`, is probably meant to be one.
  if (!result.is_number() || !exact.is_number() || result.real() == exact.real() ||
      (result.kind() == Value::Kind::kInteger && result.real() != 0))
    return std::nullopt;
  return fmt::format(
      "this is {}{}, because SQL drops the remainder of two integers; for {}, start with 1.0 *",
      result.argument(), where, exact.argument());
}

}  // namespace

void read_formulas(std::vector<ParameterDefinition>& definitions, Diagnostics& diagnostics) {
  if (std::ranges::none_of(definitions, [](const auto& each) { return each.compute != nullptr; })) return;
  Fields example;
  for (const ParameterDefinition& each : definitions) {
    if (each.compute == nullptr) example.push_back({each.parameter.name, each.parameter.example()});
  }
  std::vector<Fields> points = sample_points(example, definitions);
  for (ParameterDefinition& definition : definitions) {
    if (definition.compute == nullptr) continue;
    const Location& where = definition.compute->where;
    const std::string text = read_formula_text(*definition.compute, diagnostics);
    Parameter& parameter = definition.parameter;
    const std::vector<std::string> names = names_for_sql(points.front());
    try {
      parameter.formula = compile_formula(text, names);
    } catch (const FormulaError& error) {
      diagnostics.fail(
          where,
          fmt::format("cannot compute {}: {}{}", in_quotes(parameter.name), printable(error.what()),
                      hint_for_formula(
                          error, text, names, "it is SQL, as in \"0.1 * batch_size / 256\"",
                          "it can use the other parameters, but of the computed ones only those above it")));
    }
    for (const std::string& name : parameter.formula->inputs()) {
      if (has_trial_macros(field(points.front(), name)))
        diagnostics.fail(where,
                         in_quotes(name) + " holds a macro, whose value comes too late to compute with");
    }
    std::optional<std::string> warning;
    for (Fields& point : points) {
      if (!warning) warning = warning_about_result(*parameter.formula, point);
      point.push_back({parameter.name, parameter.formula->evaluate(point).value_or(Value())});
    }
    if (warning) diagnostics.warn(where, *warning);
    parameter.choices.add(points.front().back().value);
  }
}

}  // namespace sweep
