#pragma once

#include <span>
#include <string>
#include <vector>

#include "worker/data/csv_grid.h"
#include "worker/data/table.h"

namespace worker {

// Counts the kinds of cells in one column, to decide how to read it.
struct ColumnStats {
  std::size_t numbers = 0;
  std::size_t texts = 0;  // Neither numbers nor missing.
  bool mixed_units = false;
  // The first row whose number is valid only with a decimal point, and only with a decimal comma.
  std::optional<std::size_t> point_row;
  std::optional<std::size_t> comma_row;

  // A column with a few words among its numbers is still numeric, so that the words are reported as errors.
  bool is_numeric() const { return numbers > 0 && numbers >= texts && !mixed_units; }
};

ColumnStats scan_column(const CsvGrid& grid, std::size_t column);

// Reads `rows` of a column as numbers. Throws InputError for an invalid cell, which under kAuto includes a
// cell whose value depends on the decimal mark.
std::vector<double> read_numbers(const CsvGrid& grid, std::size_t column, std::span<const std::size_t> rows,
                                 DecimalMark mark);

// A categorical column: its distinct names, and for each row an index into them.
struct Categories {
  std::vector<std::string> names;  // Sorted.
  std::vector<double> indices;
};

// Reads `rows` of a column as categories. Unless `as_written`, it merges spellings that differ only in letter
// case or a final period, and rejects a column of mostly unique values. Throws InputError.
Categories read_categories(const CsvGrid& grid, std::size_t column, std::span<const std::size_t> rows,
                           bool as_written, std::vector<std::string>& notes);

}  // namespace worker
