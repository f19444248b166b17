#include "worker/data/csv_columns.h"

#include <map>
#include <utility>

#include "worker/base/error.h"
#include "worker/base/text.h"
#include "worker/data/csv_number.h"

namespace worker {
namespace {

// A column with at most this many distinct values is never rejected as mostly unique, because in a small
// file real categories are mostly unique too.
constexpr std::size_t kUniquenessCheckThreshold = 20;

struct Category {
  std::string_view name;
  std::size_t index = 0;
};

std::string spelling_key(std::string_view cell) {
  if (cell.size() > 1 && cell.ends_with('.')) cell.remove_suffix(1);
  return fold_case(cell);
}

// If most rows have the same unit, the column is numeric and the other rows are mistakes. If no unit
// dominates, as in "1st", "2nd", "3rd", the column is categorical.
bool has_dominant_unit(const std::map<std::string, std::size_t>& rows_by_unit, std::size_t numbers) {
  for (const auto& [unit, rows] : rows_by_unit) {
    if (unit.empty() ? 2 * rows >= numbers : 10 * rows >= 9 * numbers) return true;
  }
  return false;
}

[[noreturn]] void throw_not_a_number(const CsvGrid& grid, std::size_t row, std::size_t column) {
  throw InputError(
      "{}: {} is not a finite number like the rest of the column. Correct it, or pass "
      "--categorical={} if the column holds categories",
      grid.where(row, column), in_quotes(grid.cell(row, column)), grid.label(column));
}

}  // namespace

ColumnStats scan_column(const CsvGrid& grid, std::size_t column) {
  ColumnStats stats;
  std::map<std::string, std::size_t> rows_by_unit;
  for (std::size_t row = 0; row < grid.rows(); ++row) {
    const std::string_view cell = grid.cell(row, column);
    if (is_missing(cell)) continue;
    const ParsedNumber number = read_number(cell);
    if (!number.is_valid()) {
      ++stats.texts;
      continue;
    }
    ++stats.numbers;
    ++rows_by_unit[number.unit];
    if (!number.with_comma && !stats.point_row) stats.point_row = row;
    if (!number.with_point && !stats.comma_row) stats.comma_row = row;
  }
  stats.mixed_units = !has_dominant_unit(rows_by_unit, stats.numbers);
  return stats;
}

std::vector<double> read_numbers(const CsvGrid& grid, std::size_t column, std::span<const std::size_t> rows,
                                 DecimalMark mark) {
  std::vector<double> values;
  values.reserve(rows.size());
  const std::string first_unit = read_number(grid.cell(rows.front(), column)).unit;
  for (const std::size_t row : rows) {
    const std::string_view cell = grid.cell(row, column);
    const ParsedNumber number = read_number(cell);
    if (!number.is_valid()) throw_not_a_number(grid, row, column);
    if (number.unit != first_unit) {
      throw InputError(
          "{}: {} has a different unit from {} in row {}. Use one unit, or pass --categorical={} if "
          "the column holds categories",
          grid.where(row, column), in_quotes(cell), in_quotes(grid.cell(rows.front(), column)),
          grid.row_number(rows.front()), grid.label(column));
    }
    if (mark == DecimalMark::kAuto && number.with_point != number.with_comma) {
      throw InputError(
          "{}: {} is {} with a decimal point, but {} with a decimal comma. Pass --decimal=point or "
          "--decimal=comma",
          grid.where(row, column), in_quotes(cell), number.with_point.value_or(0),
          number.with_comma.value_or(0));
    }
    const std::optional<double> value = mark == DecimalMark::kComma ? number.with_comma : number.with_point;
    if (!value) {
      throw InputError("{}: {} is not a number with a decimal {}, which this column is read with. Correct it",
                       grid.where(row, column), in_quotes(cell),
                       kDecimalMarkNames[static_cast<std::size_t>(mark)]);
    }
    values.push_back(*value);
  }
  return values;
}

Categories read_categories(const CsvGrid& grid, std::size_t column, std::span<const std::size_t> rows,
                           bool as_written, std::vector<std::string>& notes) {
  std::map<std::string, Category> by_key;
  std::vector<const Category*> row_categories;
  bool noted_merge = false;
  for (const std::size_t row : rows) {
    const std::string_view cell = grid.cell(row, column);
    const Category& category =
        by_key.try_emplace(as_written ? std::string(cell) : spelling_key(cell), Category{cell}).first->second;
    row_categories.push_back(&category);
    if (category.name != cell && !std::exchange(noted_merge, true)) {
      notes.push_back(fmt::format(
          "row {}, column {}: {} is read as {}; --categorical={} keeps spellings apart", grid.row_number(row),
          grid.label(column), in_quotes(cell), in_quotes(category.name), grid.label(column)));
    }
    if (by_key.size() > kMaxCategories) {
      throw InputError(
          "{}: column {} has over {} different values, such as {}. Leave it out with --ignore={}",
          grid.file(), grid.label(column), kMaxCategories, in_quotes(cell), grid.label(column));
    }
  }
  if (!as_written && by_key.size() > kUniquenessCheckThreshold && 2 * by_key.size() > rows.size()) {
    throw InputError(
        "{0}: column {1} has {2} different values in {3} rows, such as {4}: names, dates or mixed "
        "units rather than categories. Pass --ignore={1}, or --categorical={1} to use it anyway",
        grid.file(), grid.label(column), by_key.size(), rows.size(), in_quotes(row_categories.front()->name));
  }

  Categories categories;
  for (auto& [key, category] : by_key) {
    category.index = categories.names.size();
    categories.names.emplace_back(category.name);
  }
  for (const Category* category : row_categories) {
    categories.indices.push_back(static_cast<double>(category->index));
  }
  return categories;
}

}  // namespace worker
