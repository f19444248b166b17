#pragma once

#include <string>
#include <string_view>

namespace sweep {

// The unit of time, size or magnitude after a printed number.
struct PrintedUnit {
  std::string name;          // empty if there is none
  bool is_compound = false;  // as in "1 min 5 s", where the first number is not the value
};

// `rest` is what follows the number on its line.
PrintedUnit read_printed_unit(std::string_view number, std::string_view rest);

}  // namespace sweep
