#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "worker/data/spec.h"

namespace worker {

// The table inside a CSV file, as text: its header, and the rows below it.
class CsvGrid {
 public:
  // Finds the separator and the header. Adds what it skips to `notes`. Throws InputError.
  CsvGrid(std::string file, std::string_view text, const CsvSpec& spec, std::vector<std::string>& notes);

  const std::string& file() const { return file_; }
  char separator() const { return separator_; }
  const std::vector<std::string>& names() const { return names_; }
  std::size_t rows() const { return row_numbers_.size(); }
  std::size_t row_number(std::size_t row) const { return row_numbers_[row]; }
  std::string_view cell(std::size_t row, std::size_t column) const;

  // Finds the column that `--flag` names. Letter case is ignored unless a name matches exactly. Throws
  // InputError unless exactly one column matches.
  std::size_t find_column(const std::string& name, std::string_view flag) const;

  // For messages: `label` returns "'price'", and `where` returns "data.csv: row 7, column 'price'".
  std::string label(std::size_t column) const;
  std::string where(std::size_t row, std::size_t column) const;

 private:
  void add_row(std::size_t number, const std::vector<std::string>& cells);

  std::string file_;
  char separator_ = ',';
  std::vector<std::string> names_;
  std::vector<std::size_t> row_numbers_;
  std::string cell_text_;
  std::vector<std::size_t> cell_starts_{0};
};

}  // namespace worker
