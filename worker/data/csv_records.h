#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace worker {

inline constexpr std::size_t kMostColumns = 20'000;

struct Record {
  std::size_t row = 0;  // From 1, empty rows included, as a spreadsheet shows it.
  std::vector<std::string> cells;
};

// Calls `consume`, until it returns false, with each row that is not empty. Cells are unquoted and tidied.
// Throws InputError, naming the file as `name`.
void split_records(const std::string& name, std::string_view text, char separator,
                   const std::function<bool(const Record&)>& consume);

}  // namespace worker
