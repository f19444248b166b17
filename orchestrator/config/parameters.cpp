#include "orchestrator/config/parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/config/distributions.h"
#include "orchestrator/config/error_list.h"
#include "orchestrator/config/formula.h"
#include "orchestrator/config/keys.h"
#include "orchestrator/config/macros.h"
#include "orchestrator/config/scalars.h"

namespace sweep {
namespace {

constexpr std::size_t kMaxParameters = 500;
// Linux refuses a single argument or variable above 128 KiB, and SWEEP_PARAMS is one.
constexpr std::size_t kMaxValueBytes = 32 << 10;

// YAML reads each of `32, 64`, `0.1 0.01`, `1..5` and `range(1, 4)` as one string, which is rarely intended.
bool looks_like_several_numbers(const std::string& text) {
  const bool is_numeric = text.find_first_not_of("0123456789.,-e ") == std::string::npos &&
                          text.find_first_of("0123456789") != std::string::npos;
  return text.starts_with("range(") || (is_numeric && (text.find_first_of(", ") != std::string::npos ||
                                                       text.find("..") != std::string::npos));
}

void warn_of_likely_mistake(const Node& node, Diagnostics& diagnostics) {
  if (looks_like_several_numbers(node.text)) {
    diagnostics.warn(node.where, fmt::format("{} is one string; write [1, 2, 3] or {{min: 1, max: 3}} for "
                                             "choices, decimals with a point, or text in quotes",
                                             in_quotes(node.text)));
  } else if (node.text.starts_with("\u201C") || node.text.starts_with("\u2018")) {
    diagnostics.warn(node.where, "these curly quotes are part of the value; YAML's quotes are straight ones");
  } else if (node.text.starts_with("~/")) {
    diagnostics.warn(node.where,
                     "no shell runs, so ~ reaches the program as it is; give the path in full, or quote it "
                     "if that is intended");
  }
}

Value read_value(const Node& node, Diagnostics& diagnostics) {
  Value value = node.value();
  if (value.json().size() > kMaxValueBytes) {
    diagnostics.fail(
        node.where,
        fmt::format("this value is longer than the limit of {}; put it in a file, and pass the file's name",
                    format_size(kMaxValueBytes)));
  }
  for (const std::string& macro : macros_in(node.text)) {
    const std::string hint = did_you_mean(macro, {"trial_seed", "trial_dir", "workdir"});
    if (!hint.empty() && !has_trial_macros("${" + macro + "}"))
      diagnostics.warn(node.where, fmt::format("{} is not a macro, and stays as written{}",
                                               in_quotes("${" + macro + "}"), hint));
  }
  if (!node.quoted && value.kind() == Value::Kind::kText) warn_of_likely_mistake(node, diagnostics);
  return value;
}

Choices read_constant(const Node& node, Diagnostics& diagnostics) {
  Choices choices;
  choices.add(read_value(node, diagnostics));
  return choices;
}

void read_list(const Node& list, ParameterDefinition& definition, Diagnostics& diagnostics) {
  const std::string name = in_quotes(definition.parameter.name);
  if (list.children.empty())
    diagnostics.fail(
        list.where,
        fmt::format("the list of {} is empty, so no trial could run; give it a value, or remove it", name));
  Choices& choices = definition.parameter.choices;
  for (const Node& item : list.children) {
    const Value value = read_value(item, diagnostics);
    const auto earlier = choices.add(value);
    definition.listed.push_back(earlier ? choices.index_of(value).value() : choices.size() - 1);
    if (!earlier) continue;
    definition.duplicate_warnings.emplace_back(
        item.where,
        value.is_number() && earlier->argument() != value.argument()
            ? fmt::format("{} and {} are the same number, which runs once; quote them if they are text",
                          earlier->argument(), value.argument())
            : fmt::format("{} is listed twice for {}, and runs once", in_quotes(value.argument()), name));
  }
}

// Values with a probability of zero are removed from the space.
void read_probabilities(const Node& list, ParameterDefinition& definition, const Diagnostics& diagnostics) {
  if (list.kind != Node::Kind::kList || list.children.size() != definition.listed.size() ||
      definition.listed.empty())
    fail_expecting(list,
                   fmt::format("a list with a number for each of the {} 'values'", definition.listed.size()),
                   diagnostics);
  Parameter& parameter = definition.parameter;
  std::vector<double> shares(static_cast<std::size_t>(parameter.choices.size()));
  for (std::size_t i = 0; i < list.children.size(); ++i) {
    Node item = list.children[i];
    item.key = list.key;
    const double share = read_number(item, diagnostics).real();
    if (share < 0) fail_expecting(item, "0 or more", diagnostics);
    shares[static_cast<std::size_t>(definition.listed[i])] += share;
  }
  const double sum = std::reduce(shares.begin(), shares.end());
  if (!(std::abs(sum - 1) <= 0.02))
    diagnostics.fail(list.where,
                     fmt::format("the probabilities add up to {}; make that 1", format_number(sum)));
  const Choices all = std::exchange(parameter.choices, {});
  for (std::int64_t index = 0; const double share : shares) {
    const Value value = all.at(index++);
    if (share < 1e-12) continue;
    parameter.choices.add(value);
    parameter.probabilities.push_back(share / sum);
  }
}

// An unknown key in a parameter is usually the next parameter, indented too far. That is an error, because
// with only a warning the sweep would run without it.
void reject_misplaced_keys(const Node& parameter, const Diagnostics& diagnostics) {
  static const std::set<std::string> kCommentKeys = {"comment", "desc", "description",
                                                     "help",    "note", "type"};
  static const std::map<std::string, std::string> kOptunaKeys = {
      {"log", "'distribution: log_uniform_values'"},
      {"low", "'min'"},
      {"high", "'max'"},
      {"choices", "'values'"}};
  for (const Node& entry : parameter.children) {
    if (const auto ours = kOptunaKeys.find(entry.key); ours != kOptunaKeys.end())
      diagnostics.fail(entry.key_where, fmt::format("{} is not a key of a parameter; write {}",
                                                    in_quotes(entry.key), ours->second));
    // `a` and `b` are keys of a beta distribution. Without a `distribution`, they are parameter names.
    const bool is_short_name =
        (entry.key == "a" || entry.key == "b") && parameter.find("distribution") == nullptr;
    if (parameter_keys().is_known(entry.key) && !is_short_name) continue;
    if (is_short_name || (!kCommentKeys.contains(entry.key) && !closest(entry.key, parameter_keys().all()))) {
      diagnostics.fail(
          entry.key_where,
          fmt::format("{0} is indented under {1}; line it up with {1} if it is a parameter, or put it under "
                      "'parameters:' to nest it, or under 'value:' if it is part of a map",
                      in_quotes(entry.key), in_quotes(parameter.key)));
    }
  }
}

void read_listed(const Node& parameter, const Node* given, ParameterDefinition& definition,
                 Diagnostics& diagnostics) {
  const Node* distribution = parameter.find("distribution");
  if (distribution != nullptr && distribution->text != "constant" &&
      !distribution->text.starts_with("categorical")) {
    diagnostics.fail(
        distribution->where,
        fmt::format("the distribution {} does not go with '{}'; remove it, or give min and max instead",
                    in_quotes(distribution->text), given->key));
  }

  for (const char* key : {"values", "min", "max", "step", "q"}) {
    const Node* conflicting = parameter.find(key);
    if (conflicting != nullptr && conflicting != given) {
      diagnostics.fail(conflicting->key_where, fmt::format("{} has both '{}' and '{}'; keep one",
                                                           in_quotes(parameter.key), given->key, key));
    }
  }
  if (given->key == "values" && given->kind == Node::Kind::kList)
    return read_list(*given, definition, diagnostics);
  if (given->key == "values" && given->kind != Node::Kind::kScalar)
    fail_expecting(*given, "a list, such as [32, 64]", diagnostics);
  definition.parameter.choices = read_constant(*given, diagnostics);
}

void read_long_form(const Node& node, bool is_grid, ParameterDefinition& definition,
                    Diagnostics& diagnostics) {
  Parameter& parameter = definition.parameter;
  definition.compute = node.find("compute");
  if (definition.compute != nullptr) {
    for (const char* key : {"value", "values", "min", "max", "distribution"}) {
      if (const Node* conflicting = node.find(key))
        diagnostics.fail(conflicting->key_where,
                         fmt::format("{} has both 'compute' and '{}'; keep one", in_quotes(node.key), key));
    }
  } else if (const Node* given = node.find(node.find("value") != nullptr ? "value" : "values")) {
    read_listed(node, given, definition, diagnostics);
  } else {
    Parameter numeric = read_numeric(node, is_grid, diagnostics);
    parameter.choices = std::move(numeric.choices);
    parameter.distribution = numeric.distribution;
    parameter.bounds = numeric.bounds;
  }
  for (const Node& entry : node.children) {
    const bool is_shape = entry.key == "mu" || entry.key == "sigma" || entry.key == "a" || entry.key == "b";
    if (entry.key == "probabilities" && !is_grid) {
      read_probabilities(entry, definition, diagnostics);
    } else if (entry.key == "probabilities" || (is_shape && !parameter.distribution)) {
      diagnostics.warn(entry.key_where, fmt::format("{} has no effect {}", in_quotes(entry.key),
                                                    is_grid ? "in a grid" : "here"));
    }
  }
  if (const Node* earlier = node.find("default")) parameter.default_value = read_value(*earlier, diagnostics);
}

class ParameterReader {
 public:
  ParameterReader(bool is_grid, Diagnostics& diagnostics) : is_grid_(is_grid), diagnostics_(diagnostics) {}

  // `outer` has the path and the conditions of the enclosing group.
  void read_group(const Node& parameters, const ParameterDefinition& outer) {
    if (parameters.kind != Node::Kind::kMap)
      fail_expecting(parameters, "a map, with indented lines such as 'units: [32, 64]'", diagnostics_);
    ErrorList errors;
    for (const Node& node : parameters.children) {
      if (!errors.attempt([&] { read_one(node, outer); }) && all_.size() == kMaxParameters) break;
    }
    errors.throw_if_any();
  }

  std::vector<ParameterDefinition> take() { return std::move(all_); }

 private:
  void read_one(const Node& node, ParameterDefinition definition) {
    if (node.key.empty() || printable(node.key) != node.key)
      diagnostics_.fail(node.key_where, "a parameter needs a name without control characters");
    Parameter& parameter = definition.parameter;
    parameter.path.push_back(node.key);
    parameter.name = join(parameter.path, ".");
    definition.where = node.key_where;
    parameter.place = diagnostics_.format_location(node.key_where);
    if (!names_.insert(parameter.name).second)
      diagnostics_.fail(node.key_where,
                        in_quotes(parameter.name) + " is given both nested and with dots; keep one");
    if (node.kind == Node::Kind::kMap) {
      reject_misplaced_keys(node, diagnostics_);
      check_keys(node, parameter_keys(), diagnostics_);
      if (const Node* when = node.find_non_null("when")) definition.conditions.push_back(when);
      if (node.find("parameters") != nullptr) return read_nested(node, definition);
      read_long_form(node, is_grid_, definition, diagnostics_);
    } else if (node.kind == Node::Kind::kList) {
      read_list(node, definition, diagnostics_);
    } else {
      if (node.kind == Node::Kind::kNull) {
        diagnostics_.warn(node.key_where,
                          fmt::format("{} has no value, so trials get None; write [null] if that is intended",
                                      in_quotes(node.key)));
      }
      parameter.choices = read_constant(node, diagnostics_);
    }
    if (parameter.path.size() == 1) parameter.path.clear();
    if (all_.size() == kMaxParameters)
      diagnostics_.fail(
          node.key_where,
          fmt::format("more than the limit of {} parameters; move constants into a file", kMaxParameters));
    all_.push_back(std::move(definition));
  }

  void read_nested(const Node& node, const ParameterDefinition& group) {
    for (const Node& entry : node.children) {
      if (entry.key != "parameters" && entry.key != "when" && parameter_keys().is_known(entry.key))
        diagnostics_.fail(entry.key_where, fmt::format("{} has both 'parameters' and '{}'; keep one",
                                                       in_quotes(node.key), entry.key));
    }
    const Node& inner = *node.find("parameters");
    if (inner.children.empty())
      diagnostics_.fail(inner.key_where, "these 'parameters' are empty; indent some under them");
    read_group(inner, group);
  }

  bool is_grid_;
  Diagnostics& diagnostics_;
  std::vector<ParameterDefinition> all_;
  std::set<std::string> names_;
};

}  // namespace

std::vector<ParameterDefinition> read_parameters(const Node& parameters, bool is_grid,
                                                 Diagnostics& diagnostics) {
  if (parameters.kind == Node::Kind::kNull) {
    diagnostics.warn(parameters.key_where, "there are no parameters, so the program runs once");
    return {};
  }
  ParameterReader reader(is_grid, diagnostics);
  reader.read_group(parameters, {});
  std::vector<ParameterDefinition> definitions = reader.take();
  read_formulas(definitions, diagnostics);
  return definitions;
}

}  // namespace sweep
