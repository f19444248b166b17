#include "orchestrator/config/parameters.h"

#include <fmt/format.h>

#include <set>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/config/keys.h"
#include "orchestrator/config/range.h"
#include "orchestrator/config/scalars.h"

namespace sweep {
namespace {

constexpr std::size_t kMostParameters = 500;
// Linux refuses a single argument or variable above 128 KiB, and SWEEP_PARAMS is one.
constexpr std::size_t kLongestValue = 32 << 10;

// `32, 64`, `0.1 0.01`, `1..5` and `range(1, 4)` are each one text to YAML, and hardly ever meant so.
bool looks_like_several_numbers(const std::string& text) {
  const bool is_numeric = text.find_first_not_of("0123456789.,-e ") == std::string::npos &&
                          text.find_first_of("0123456789") != std::string::npos;
  return text.starts_with("range(") || (is_numeric && (text.find_first_of(", ") != std::string::npos ||
                                                       text.find("..") != std::string::npos));
}

void warn_of_likely_slip(const Node& node, Diagnostics& diagnostics) {
  if (looks_like_several_numbers(node.text)) {
    diagnostics.warn(node.where, fmt::format("{} is one text; write [1, 2, 3] or {{min: 1, max: 3}} for "
                                             "choices, decimals with a point, or text in quotes",
                                             in_quotes(node.text)));
  } else if (node.text.starts_with("\u201C") || node.text.starts_with("\u2018")) {
    diagnostics.warn(node.where, "these curly quotes are part of the value; YAML's quotes are straight ones");
  } else if (node.text.starts_with("~/")) {
    diagnostics.warn(node.where,
                     "no shell runs, so ~ reaches the program as it is; give the path in full, or quote it "
                     "if that is meant");
  }
}

Value read_value(const Node& node, Diagnostics& diagnostics) {
  Value value = node.value();
  if (value.json().size() > kLongestValue) {
    diagnostics.fail(
        node.where,
        fmt::format("this value is longer than the limit of {}; put it in a file, and pass the file's name",
                    format_size(kLongestValue)));
  }
  if (!node.quoted && value.kind() == Value::Kind::kText) warn_of_likely_slip(node, diagnostics);
  return value;
}

Choices read_constant(const Node& node, Diagnostics& diagnostics) {
  Choices choices;
  choices.add(read_value(node, diagnostics));
  return choices;
}

Choices read_list(const Node& list, const std::string& name, Diagnostics& diagnostics) {
  if (list.children.empty()) {
    diagnostics.fail(
        list.where,
        fmt::format("the list of {} is empty, so no trial could run; give it a value, or remove it",
                    in_quotes(name)));
  }
  Choices choices;
  for (const Node& item : list.children) {
    const Value value = read_value(item, diagnostics);
    const auto earlier = choices.add(value);
    if (!earlier) continue;
    if (value.is_number() && earlier->argument() != value.argument()) {
      diagnostics.warn(item.where,
                       fmt::format("{} and {} are one number, which runs once; quote them if they are text",
                                   earlier->argument(), value.argument()));
    } else {
      diagnostics.warn(item.where, fmt::format("{} is listed twice for {}, and runs once",
                                               in_quotes(value.argument()), in_quotes(name)));
    }
  }
  return choices;
}

// Here an unknown key is most often the next parameter, indented too far. A warning would drop it.
void refuse_swallowed_parameters(const Node& parameter, const Diagnostics& diagnostics) {
  static const std::set<std::string> kRemarks = {"comment", "desc", "description", "help", "note", "type"};
  for (const Node& entry : parameter.children) {
    if (parameter_keys().knows(entry.key)) continue;
    if (!kRemarks.contains(entry.key) && !closest(entry.key, parameter_keys().all())) {
      diagnostics.fail(
          entry.key_where,
          fmt::format("{0} is indented under {1}; line it up with {1} if it is a parameter, or put it under "
                      "'value:' if it is part of a map",
                      in_quotes(entry.key), in_quotes(parameter.key)));
    }
  }
}

std::string read_distribution(const Node& parameter, const Diagnostics& diagnostics) {
  const Node* node = parameter.find("distribution");
  if (node == nullptr) return "";
  std::string name = read_choice(
      *node,
      {"constant", "categorical", "int_uniform", "q_uniform", "uniform", "log_uniform", "log_uniform_values",
       "q_log_uniform", "q_log_uniform_values", "inv_log_uniform", "inv_log_uniform_values", "normal",
       "q_normal", "log_normal", "q_log_normal", "beta", "q_beta", "categorical_w_probabilities"},
      diagnostics);
  if (name == "constant" || name.starts_with("categorical") || name == "int_uniform" || name == "q_uniform")
    return name;
  const bool takes_exponents = name.ends_with("log_uniform");
  diagnostics.fail(
      node->where,
      fmt::format(
          "a grid cannot walk the distribution '{}'{}; list the values of {}, or give it min, max and step",
          name,
          takes_exponents ? fmt::format(" (whose ends are exponents, unlike those of '{}_values')", name)
                          : "",
          in_quotes(parameter.key)));
}

Choices read_long_form(const Node& parameter, Diagnostics& diagnostics) {
  refuse_swallowed_parameters(parameter, diagnostics);
  check_keys(parameter, parameter_keys(), diagnostics);
  const Node* value = parameter.find("value");
  const Node* values = parameter.find("values");
  const Node* given = value != nullptr ? value : values;
  if (given == nullptr) return read_range(parameter, read_distribution(parameter, diagnostics), diagnostics);
  const Node* distribution = parameter.find("distribution");
  if (distribution != nullptr && distribution->text != "constant" &&
      !distribution->text.starts_with("categorical")) {
    diagnostics.fail(distribution->where, fmt::format("the distribution {} does not go with '{}'; remove it",
                                                      in_quotes(distribution->text), given->key));
  }

  for (const char* key : {"values", "min", "max", "step", "q"}) {
    const Node* rival = parameter.find(key);
    if (rival != nullptr && rival != given) {
      diagnostics.fail(rival->key_where, fmt::format("{} has both '{}' and '{}'; keep one",
                                                     in_quotes(parameter.key), given->key, key));
    }
  }
  if (given->kind == Node::Kind::kList && given == values)
    return read_list(*values, parameter.key, diagnostics);
  if (given == values && values->kind != Node::Kind::kScalar)
    fail_expecting(*values, "a list, such as [32, 64]", diagnostics);
  return read_constant(*given, diagnostics);
}

Parameter read_parameter(const Node& node, Diagnostics& diagnostics) {
  if (node.key.empty() || printable(node.key) != node.key) {
    diagnostics.fail(node.key_where, "a parameter needs a name without control characters");
  }
  Parameter parameter{.name = node.key};
  if (node.kind == Node::Kind::kMap) {
    parameter.choices = read_long_form(node, diagnostics);
    if (const Node* earlier = node.find("default"))
      parameter.earlier_default = read_value(*earlier, diagnostics);
  } else if (node.kind == Node::Kind::kList) {
    parameter.choices = read_list(node, node.key, diagnostics);
  } else {
    if (node.kind == Node::Kind::kNull) {
      diagnostics.warn(node.key_where,
                       fmt::format("{} has no value, so trials get None; write [null] if that is meant",
                                   in_quotes(node.key)));
    }
    parameter.choices = read_constant(node, diagnostics);
  }
  return parameter;
}

}  // namespace

Space read_parameters(const Node& parameters, Diagnostics& diagnostics) {
  if (parameters.kind == Node::Kind::kNull) {
    diagnostics.warn(parameters.key_where, "there are no parameters, so the program runs once");
  } else if (parameters.kind != Node::Kind::kMap)
    fail_expecting(parameters, "a map, with indented lines such as 'units: [32, 64]'", diagnostics);
  if (parameters.children.size() > kMostParameters) {
    diagnostics.fail(
        parameters.key_where,
        fmt::format("more than the limit of {} parameters; move constants into a file", kMostParameters));
  }
  Space space;
  for (const Node& node : parameters.children) {
    if (!space.add(read_parameter(node, diagnostics))) {
      diagnostics.fail(
          node.key_where,
          fmt::format("with {} the grid passes the limit of 2^63 - 1 points; hold some parameters constant",
                      in_quotes(node.key)));
    }
  }
  return space;
}

}  // namespace sweep
