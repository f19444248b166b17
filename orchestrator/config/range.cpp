#include "orchestrator/config/range.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "orchestrator/base/quote.h"
#include "orchestrator/config/scalars.h"

namespace sweep {
namespace {

// With more digits, neighbouring reals could be the same double, and a difference of integers could overflow.
constexpr int kMaxRealDigits = 15;
constexpr int kMaxIntegerDigits = 18;

// digits * 10^exponent
struct Decimal {
  bool negative = false;
  std::string digits;  // empty for zero
  int exponent = 0;
};

Decimal to_decimal(const Value& number) {
  const std::string text = number.json();
  const auto exponent_at = text.find('e');
  Decimal decimal{.negative = text.starts_with('-')};
  if (exponent_at != std::string::npos) decimal.exponent = std::stoi(text.substr(exponent_at + 1));
  bool in_fraction = false;
  for (const char c : text.substr(0, exponent_at)) {
    if (c == '.') in_fraction = true;
    if (c == '.' || c == '-') continue;
    if (in_fraction) --decimal.exponent;
    if (c != '0' || !decimal.digits.empty()) decimal.digits += c;
  }
  for (; decimal.digits.ends_with('0'); decimal.digits.pop_back()) ++decimal.exponent;
  return decimal;
}

// Returns decimal / 10^exponent, truncated towards zero, or nullopt if that has more than `max_digits`
// digits.
std::optional<std::int64_t> significand_at(const Decimal& decimal, int exponent, int max_digits) {
  const int length = static_cast<int>(decimal.digits.size()) + decimal.exponent - exponent;
  if (decimal.digits.empty() || length <= 0) return 0;
  if (length > max_digits) return std::nullopt;
  std::string digits = decimal.digits;
  digits.resize(static_cast<std::size_t>(length), '0');
  return std::stoll(digits) * (decimal.negative ? -1 : 1);
}

std::optional<DecimalSteps> make_steps(const Value& min, const Value& max, const Value& step,
                                       bool includes_max) {
  DecimalSteps steps{.integers = min.kind() == Value::Kind::kInteger && step.kind() == Value::Kind::kInteger};
  const std::array parts = {to_decimal(min), to_decimal(max), to_decimal(step)};
  if (!steps.integers) {
    steps.exponent = parts[2].exponent;
    for (const Decimal& part : parts) {
      if (!part.digits.empty()) steps.exponent = std::min(steps.exponent, part.exponent);
    }
  }
  const int max_digits = steps.integers ? kMaxIntegerDigits : kMaxRealDigits;
  const auto first = significand_at(parts[0], steps.exponent, max_digits);
  const auto last = significand_at(parts[1], steps.exponent, max_digits);
  const auto stride = significand_at(parts[2], steps.exponent, max_digits);
  if (!first || !last || !stride) return std::nullopt;
  steps.first = *first;
  steps.step = *stride;
  steps.count = (*last - *first) / *stride + 1;
  const double final_value = Choices(steps).at(steps.count - 1).real();
  if (final_value > max.real() || (!includes_max && final_value == max.real())) --steps.count;
  return steps;
}

[[noreturn]] void fail_too_many_digits(const Node& parameter, const Diagnostics& diagnostics) {
  diagnostics.fail(
      parameter.key_where,
      fmt::format(
          "the range of {} needs more than the limit of {} digits ({} for integers); round its numbers",
          in_quotes(parameter.key), kMaxRealDigits, kMaxIntegerDigits));
}

}  // namespace

std::pair<Value, Value> read_bounds(const Node& parameter, const Diagnostics& diagnostics) {
  const std::string name = in_quotes(parameter.key);
  const Node* min_node = parameter.find("min");
  const Node* max_node = parameter.find("max");
  if (min_node == nullptr || max_node == nullptr) {
    diagnostics.fail(parameter.key_where, name + " needs 'values', 'value', or both 'min' and 'max'");
  }
  const Value min = read_number(*min_node, diagnostics);
  const Value max = read_number(*max_node, diagnostics);
  if (min.real() > max.real()) {
    diagnostics.fail(min_node->where, fmt::format("'min' ({}) of {} is above its 'max' ({}); swap them",
                                                  min.argument(), name, max.argument()));
  }

  return {min, max};
}

Choices read_multiples(const Node& parameter, double low, double high, const Diagnostics& diagnostics) {
  const Node* node = parameter.find("q");
  const Value q = node == nullptr ? Value(1) : read_number(*node, diagnostics);
  if (q.real() <= 0) fail_expecting(*node, "above 0", diagnostics);
  const bool integers = q.kind() == Value::Kind::kInteger;
  const Decimal decimal = to_decimal(q);
  const int exponent = integers ? 0 : decimal.exponent;
  const auto stride = significand_at(decimal, exponent, kMaxRealDigits);
  // A bound exactly halfway between two multiples is never drawn itself, so it does not add the outer one.
  const double first = std::floor(low / q.real() + 0.5 + 1e-9);
  const double last = std::max(first, std::ceil(high / q.real() - 0.5 - 1e-9));
  if (!stride || !(std::max(-first, last) * static_cast<double>(*stride) < std::pow(10, kMaxRealDigits)))
    fail_too_many_digits(parameter, diagnostics);
  return Choices({static_cast<std::int64_t>(first) * *stride, *stride,
                  static_cast<std::int64_t>(last - first) + 1, exponent, integers});
}

Choices read_range(const Node& parameter, const std::string& distribution, Diagnostics& diagnostics) {
  const std::string name = in_quotes(parameter.key);
  const auto [min, max] = read_bounds(parameter, diagnostics);
  // W&B's grids leave out the maximum of a q_uniform.
  const bool quantized = distribution == "q_uniform";
  if (const Node* misplaced = parameter.find(quantized ? "step" : "q")) {
    diagnostics.fail(misplaced->key_where, "use 'step' alone, or 'q' with 'distribution: q_uniform'");
  }
  const Node* step_node = parameter.find(quantized ? "q" : "step");
  const bool has_integer_bounds = min.kind() == Value::Kind::kInteger && max.kind() == Value::Kind::kInteger;
  if (step_node == nullptr && !quantized && !has_integer_bounds) {
    diagnostics.fail(parameter.key_where, name +
                                              " is a continuous range, which a grid cannot use; add a "
                                              "'step', list its values, or set 'method: bayes' or 'random'");
  }
  const Value step = step_node == nullptr ? Value(1) : read_number(*step_node, diagnostics);
  if (step_node != nullptr && step.real() <= 0) fail_expecting(*step_node, "above 0", diagnostics);

  const auto steps = make_steps(min, max, step, !quantized);
  if (!steps) fail_too_many_digits(parameter, diagnostics);
  if (steps->count == 0)
    diagnostics.fail(parameter.key_where,
                     name + " has no values, since q_uniform leaves out 'max'; raise it");
  Choices choices(*steps);
  const Value last = choices.at(choices.size() - 1);
  if (!quantized && last.real() != max.real()) {
    diagnostics.warn(parameter.find("max")->where,
                     fmt::format("steps of {} from {} miss {}, so {} ends at {}", step.argument(),
                                 min.argument(), max.argument(), name, last.argument()));
  }
  return choices;
}

}  // namespace sweep
