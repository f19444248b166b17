#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "orchestrator/model/value.h"

namespace sweep {

// Evenly spaced numbers: (first + i * step) * 10^exponent. Counting in integers keeps decimals exact, so that
// 0.1 + 0.2 is 0.3.
struct DecimalSteps {
  std::int64_t first = 0;
  std::int64_t step = 1;
  std::int64_t count = 0;
  int exponent = 0;
  bool integers = true;
};

// The distinct values that one parameter takes, in order: a list or a range. A range's values are computed on
// demand, so it may be huge.
class Choices {
 public:
  Choices() = default;
  explicit Choices(const DecimalSteps& steps) : steps_(steps) {}

  // Appends to a list. If an equal value is already there, adds nothing and returns that value as it was
  // first written.
  std::optional<Value> add(Value value);

  bool is_range() const { return steps_.has_value(); }
  std::int64_t size() const;
  Value at(std::int64_t index) const;
  std::optional<std::int64_t> index_of(const Value& value) const;

  // A text that changes whenever the values or their order change.
  std::string identity() const;

 private:
  std::optional<DecimalSteps> steps_;
  std::vector<Value> listed_;
  std::unordered_map<std::string, std::int64_t> index_by_identity_;
};

}  // namespace sweep
