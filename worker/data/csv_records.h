#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace worker {

inline constexpr std::size_t kMaxColumns = 20'000;

// One row of a CSV file.
struct Record {
  std::size_t row = 0;  // Counts from 1 and includes empty rows, as in a spreadsheet.
  std::vector<std::string> cells;
};

// Calls `consume` with each non-empty row until it returns false. Cells are unquoted and normalised.
// Throws InputError; `name` is the file's name in the messages.
void split_records(const std::string& name, std::string_view text, char separator,
                   const std::function<bool(const Record&)>& consume);

}  // namespace worker
