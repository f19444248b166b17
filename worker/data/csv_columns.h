#pragma once

#include <span>
#include <string>
#include <vector>

#include "worker/data/csv_grid.h"
#include "worker/data/table.h"

namespace worker {

// What the cells of one column look like.
struct ColumnSurvey {
  std::size_t numbers = 0;
  std::size_t texts = 0;  // Neither numbers nor missing.
  bool mixed_units = false;
  // The first row whose number can be read in one convention only.
  std::optional<std::size_t> point_row;
  std::optional<std::size_t> comma_row;

  // A stray word among numbers is a mistake to report, not a reason to make categories of them all.
  bool is_numeric() const { return numbers > 0 && numbers >= texts && !mixed_units; }
};

ColumnSurvey survey_column(const Grid& grid, std::size_t column);

// Reads `rows` of a column as numbers. Under kAuto, a cell that the two conventions read differently is
// refused. Throws InputError.
std::vector<double> read_numbers(const Grid& grid, std::size_t column, std::span<const std::size_t> rows,
                                 DecimalMark mark);

struct Categories {
  std::vector<std::string> names;  // Sorted.
  std::vector<double> indices;
};

// Reads `rows` of a column as categories. Unless `as_written`, spellings that differ in letter case or a
// final period are one, and a column of mostly unique values is refused. Throws InputError.
Categories read_categories(const Grid& grid, std::size_t column, std::span<const std::size_t> rows,
                           bool as_written, std::vector<std::string>& notes);

}  // namespace worker
