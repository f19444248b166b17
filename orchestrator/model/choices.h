#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "orchestrator/model/value.h"

namespace sweep {

// Evenly spaced numbers, (first + i * step) * 10^exponent. Whole units keep 0.1 + 0.2 at 0.3.
struct DecimalSteps {
  std::int64_t first = 0;
  std::int64_t step = 1;
  std::int64_t count = 0;
  int exponent = 0;
  bool integers = true;
};

// The distinct values that one parameter takes, in order. A range is never spelled out.
class Choices {
 public:
  Choices() = default;
  explicit Choices(const DecimalSteps& steps) : steps_(steps) {}

  // Adds to a list. A value that is there already is left out, and its earlier spelling returned.
  std::optional<Value> add(Value value);

  bool is_range() const { return steps_.has_value(); }
  std::int64_t size() const;
  Value at(std::int64_t index) const;
  std::optional<std::int64_t> index_of(const Value& value) const;

  // Differs whenever the values or their order do.
  std::string identity() const;

 private:
  std::optional<DecimalSteps> steps_;
  std::vector<Value> listed_;
  std::unordered_map<std::string, std::int64_t> index_by_identity_;
};

}  // namespace sweep
