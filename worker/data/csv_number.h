#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace worker {

// A cell read as a number in both conventions: "1,234" is 1234 with a decimal point, 1.234 with a comma.
struct Number {
  std::optional<double> with_point;
  std::optional<double> with_comma;
  std::string unit;  // Such as "$", "%" or "kg".

  bool is_valid() const { return with_point || with_comma; }
};

// Takes exponents, thousands marks, "(12)" and "12-" for negatives, a currency sign before and a unit
// after. Not valid for anything else, nor for what is not finite.
Number read_number(std::string_view cell);

// An empty cell, or a marker such as "NA", "?" or a spreadsheet's "#DIV/0!".
bool is_missing(std::string_view cell);

}  // namespace worker
