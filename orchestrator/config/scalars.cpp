#include "orchestrator/config/scalars.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"

namespace sweep {
namespace {

std::string describe(const Node& node) {
  switch (node.kind) {
    case Node::Kind::kNull:
      return "empty";
    case Node::Kind::kList:
      return "a list";
    case Node::Kind::kMap:
      return "a map";
    default:
      return in_quotes(node.text);
  }
}

}  // namespace

void fail_expecting(const Node& node, const std::string& expected, const Diagnostics& diagnostics) {
  diagnostics.fail(node.where,
                   fmt::format("{} is {}, but must be {}", in_quotes(node.key), describe(node), expected));
}

std::string read_text(const Node& node, const Diagnostics& diagnostics) {
  if (node.kind != Node::Kind::kScalar || node.text.empty()) fail_expecting(node, "some text", diagnostics);
  return node.text;
}

std::string read_choice(const Node& node, const std::vector<std::string>& choices,
                        const Diagnostics& diagnostics) {
  if (std::ranges::find(choices, node.text) == choices.end()) {
    fail_expecting(node, "one of: " + join(choices, ", ") + did_you_mean(node.text, choices), diagnostics);
  }
  return node.text;
}

bool read_boolean(const Node& node, const Diagnostics& diagnostics) {
  if (node.value().kind() != Value::Kind::kBoolean) fail_expecting(node, "true or false", diagnostics);
  return node.value().real() != 0;
}

Value read_number(const Node& node, const Diagnostics& diagnostics) {
  const auto number = Value::number(node.text);
  if (!number) fail_expecting(node, "a number, such as 32, 0.5 or 1e-3", diagnostics);
  return *number;
}

std::int64_t read_integer(const Node& node, std::int64_t low, std::int64_t high,
                          const Diagnostics& diagnostics) {
  const auto integer = Value::number(node.text).value_or(Value()).integer();
  if (!integer || *integer < low || *integer > high) {
    const bool unbounded = high == std::numeric_limits<std::int64_t>::max();
    fail_expecting(
        node, fmt::format("a whole number from {} {}", low, unbounded ? "up" : "to " + format_count(high)),
        diagnostics);
  }
  return *integer;
}

Seconds read_duration(const Node& node, const Diagnostics& diagnostics) {
  const auto seconds = parse_duration(node.text);
  if (!seconds) fail_expecting(node, "a time, such as 90s, 15m or 1h30m", diagnostics);
  return *seconds;
}

std::int64_t read_size(const Node& node, std::int64_t low, const Diagnostics& diagnostics) {
  const auto bytes = parse_size(node.text);
  if (!bytes || *bytes < low) {
    fail_expecting(
        node, fmt::format("a size with its unit, such as 500MB or 4GiB, and at least {}", format_size(low)),
        diagnostics);
  }
  return *bytes;
}

}  // namespace sweep
