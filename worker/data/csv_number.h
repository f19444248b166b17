#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace worker {

// A cell parsed with each decimal mark: "1,234" is 1234 with a decimal point, and 1.234 with a comma.
struct ParsedNumber {
  std::optional<double> with_point;
  std::optional<double> with_comma;
  std::string unit;  // Such as "$", "%" or "kg".

  bool is_valid() const { return with_point || with_comma; }
};

// Accepts exponents, thousands separators, "(12)" and "12-" for negatives, a leading currency sign and a
// trailing unit. The result is invalid for anything else, and for numbers that are not finite.
ParsedNumber read_number(std::string_view cell);

// True for an empty cell, or a marker such as "NA", "?" or a spreadsheet's "#DIV/0!".
bool is_missing(std::string_view cell);

}  // namespace worker
