#include "worker/data/csv.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "worker/base/error.h"
#include "worker/base/text.h"
#include "worker/data/csv_columns.h"
#include "worker/data/csv_number.h"
#include "worker/data/decode.h"

namespace worker {
namespace {

// A target with at most this many distinct whole numbers is treated as class labels.
constexpr std::size_t kMaxIntegerClasses = 20;

// A column that becomes an input or the target.
struct UsedColumn {
  std::size_t index;
  bool as_written;  // Named by --categorical.
  ColumnStats stats;

  bool is_numeric() const { return !as_written && stats.is_numeric(); }
};

bool looks_like_classes(std::span<const double> labels) {
  std::set<double> distinct;
  for (const double label : labels) {
    distinct.insert(label);
    if (label != std::floor(label) || distinct.size() > kMaxIntegerClasses) return false;
  }
  return true;
}

// Decides which columns and rows of a grid to use, and whether each column holds numbers or categories.
class TableBuilder {
 public:
  TableBuilder(const CsvGrid& grid, const CsvSpec& spec, std::vector<std::string>& notes)
      : grid_(grid), spec_(spec), notes_(notes) {
    choose_columns();
    choose_rows();
    file_mark_ = file_decimal_mark();
  }

  SharedBytes build(Task task) {
    Table table{.width = used_.size() - 1};
    std::vector<double> numbers(rows_.size() * table.width);
    for (std::size_t i = 0; i < table.width; ++i) {
      Categories read = read_column(used_[i]);
      for (std::size_t row = 0; row < rows_.size(); ++row) numbers[row * table.width + i] = read.indices[row];
      table.columns.push_back({grid_.names()[used_[i].index], std::move(read.names)});
    }
    std::vector<double> targets;
    table.target = read_target(task, targets);
    table.target.name = grid_.names()[used_.back().index];
    table.notes = notes_;
    table.numbers = numbers;
    table.targets = targets;
    return pack(table);
  }

 private:
  std::set<std::size_t> find_columns(const std::vector<std::string>& names, std::string_view flag) const {
    std::set<std::size_t> found;
    for (const std::string& name : names) found.insert(grid_.find_column(name, flag));
    return found;
  }

  bool is_empty(std::size_t column) const {
    for (std::size_t row = 0; row < grid_.rows(); ++row) {
      if (!grid_.cell(row, column).empty()) return false;
    }
    return true;
  }

  // Detects the row labels that pandas and R write, and row counters. In a sorted file they leak the target.
  bool is_row_index(std::size_t column) const {
    const std::string name = fold_case(grid_.names()[column]);
    const bool unnamed = (column == 0 && name.empty()) || name.starts_with("unnamed: 0");
    if (!unnamed && name != "id" && name != "index") return false;
    const std::size_t first = grid_.cell(0, column) == "0" ? 0 : 1;
    for (std::size_t row = 0; row < grid_.rows() && !unnamed; ++row) {
      if (grid_.cell(row, column) != std::to_string(first + row)) return false;
    }
    return true;
  }

  void choose_columns() {
    const std::size_t target = grid_.find_column(spec_.target, "target");
    const std::set<std::size_t> ignored = find_columns(spec_.ignore, "ignore");
    const std::set<std::size_t> categorical = find_columns(spec_.categorical, "categorical");
    if (ignored.contains(target))
      throw InputError("--ignore names the target, {}. Take it out", grid_.label(target));
    const auto use = [&](std::size_t column) {
      used_.push_back({column, categorical.contains(column), scan_column(grid_, column)});
    };
    for (std::size_t column = 0; column < grid_.names().size(); ++column) {
      if (column == target || ignored.contains(column)) continue;
      if (is_empty(column)) {
        if (grid_.names()[column].empty()) continue;
        notes_.push_back(fmt::format("column {} is empty and left out", grid_.label(column)));
      } else if (is_row_index(column) && !categorical.contains(column)) {
        notes_.push_back(fmt::format("column {} is a row index and left out", grid_.label(column)));
      } else if (grid_.names()[column].empty()) {
        throw InputError("{}: column {} has values but no name. Name it in the header", grid_.file(),
                         column + 1);
      } else {
        use(column);
      }
    }
    if (used_.empty()) throw InputError("{} has no column to learn from besides the target", grid_.file());
    use(target);
  }

  bool is_target(const UsedColumn& column) const { return &column == &used_.back(); }

  bool is_missing_value(const UsedColumn& column, std::string_view cell) const {
    if (column.is_numeric()) return is_missing(cell);
    // In a categorical input, "NA" is just another category. A target's classes may be "+" and "-".
    if (column.as_written || !is_target(column) || cell == "-") return cell.empty();
    return is_missing(cell);
  }

  [[noreturn]] void throw_missing_value(std::size_t row, const UsedColumn& column) const {
    const std::string_view cell = grid_.cell(row, column.index);
    const std::string label = grid_.label(column.index);
    std::string alternative;
    if (!is_target(column)) {
      alternative = fmt::format(", or --ignore={}", label);
    } else if (!cell.empty() && !column.is_numeric()) {
      alternative = fmt::format(", or --categorical={} if it names a class", label);
    }
    throw InputError(
        "{}: {}. Fill it in, or pass --drop_incomplete to skip such rows{}", grid_.where(row, column.index),
        cell.empty() ? "the cell is empty" : in_quotes(cell) + " marks a missing value", alternative);
  }

  // The first row holds units if there are two or more numeric columns and it has words, but no numbers,
  // in them.
  bool starts_with_units() const {
    std::size_t numeric_columns = 0;
    bool has_word = false;
    for (const UsedColumn& column : used_) {
      if (!column.is_numeric()) continue;
      const std::string_view cell = grid_.cell(0, column.index);
      if (read_number(cell).is_valid()) return false;
      ++numeric_columns;
      has_word = has_word || !is_missing(cell);
    }
    return numeric_columns > 1 && has_word;
  }

  void choose_rows() {
    const std::size_t first = starts_with_units() ? 1 : 0;
    if (first > 0)
      notes_.push_back(fmt::format("row {} holds units, not numbers, and is skipped", grid_.row_number(0)));
    for (std::size_t row = first; row < grid_.rows(); ++row) {
      const auto missing = std::ranges::find_if(used_, [&](const UsedColumn& column) {
        return is_missing_value(column, grid_.cell(row, column.index));
      });
      if (missing == used_.end()) {
        rows_.push_back(row);
      } else if (!spec_.drop_incomplete) {
        throw_missing_value(row, *missing);
      }
    }
    if (rows_.empty()) {
      throw InputError("{}: every row has a missing value. Leave out sparse columns with --ignore",
                       grid_.file());
    }
    if (const std::size_t rows = grid_.rows() - first; rows_.size() < rows) {
      notes_.push_back(
          fmt::format("{} of {} rows have missing values and are left out", rows - rows_.size(), rows));
    }
  }

  // The decimal mark that the file's columns agree on. It is used for columns whose own cells are ambiguous.
  DecimalMark file_decimal_mark() const {
    bool points = false;
    bool commas = false;
    for (const UsedColumn& column : used_) {
      points = points || (column.is_numeric() && column.stats.point_row);
      commas = commas || (column.is_numeric() && column.stats.comma_row);
    }
    if (points == commas) return DecimalMark::kAuto;
    return points ? DecimalMark::kPoint : DecimalMark::kComma;
  }

  DecimalMark decimal_mark(const UsedColumn& column) const {
    if (spec_.decimal != DecimalMark::kAuto) return spec_.decimal;
    const ColumnStats& stats = column.stats;
    if (stats.point_row && stats.comma_row) {
      const std::size_t earlier = std::min(*stats.point_row, *stats.comma_row);
      const std::size_t later = std::max(*stats.point_row, *stats.comma_row);
      throw InputError("{}: {} has a different decimal mark from {} in row {}. Use one throughout",
                       grid_.where(later, column.index), in_quotes(grid_.cell(later, column.index)),
                       in_quotes(grid_.cell(earlier, column.index)), grid_.row_number(earlier));
    }
    if (stats.point_row) return DecimalMark::kPoint;
    if (stats.comma_row) return DecimalMark::kComma;
    if (file_mark_ != DecimalMark::kAuto || grid_.separator() != ',') return file_mark_;
    // In a comma-separated file, 1.234 has a decimal point, but a quoted "1,234" is still ambiguous.
    const auto has_comma = [&](std::size_t row) {
      return grid_.cell(row, column.index).find(',') != std::string_view::npos;
    };
    return std::ranges::any_of(rows_, has_comma) ? DecimalMark::kAuto : DecimalMark::kPoint;
  }

  // For a numeric column, the result has the numbers in `indices` and no `names`.
  Categories read_column(const UsedColumn& column) {
    if (column.is_numeric()) return {{}, read_numbers(grid_, column.index, rows_, decimal_mark(column))};
    if (!column.as_written && column.stats.numbers > 0) {
      notes_.push_back(fmt::format("column {} mixes numbers with words or units, so it is read as categories",
                                   grid_.label(column.index)));
    }
    return read_categories(grid_, column.index, rows_, column.as_written, notes_);
  }

  Column read_target(Task task, std::vector<double>& targets) {
    const UsedColumn& column = used_.back();
    const std::string label = grid_.label(column.index);
    if (task == Task::kRegression && !column.is_numeric()) {
      throw InputError(
          "{}: --task=regression needs numbers, but column {} holds categories such as {}. "
          "Leave out --task, or choose another --target",
          grid_.file(), label, in_quotes(grid_.cell(rows_.front(), column.index)));
    }
    Categories read = read_column(column);
    targets = std::move(read.indices);
    if (!column.is_numeric()) return {.categories = std::move(read.names)};

    const bool guessed = task == Task::kAuto && looks_like_classes(targets);
    if (guessed) {
      notes_.push_back(fmt::format(
          "column {} has a few whole numbers, read as classes; --task=regression predicts a number", label));
    }
    return numeric_target(targets, guessed || task == Task::kClassification,
                          fmt::format("{}: column {}", grid_.file(), label));
  }

  const CsvGrid& grid_;
  const CsvSpec& spec_;
  std::vector<std::string>& notes_;
  std::vector<UsedColumn> used_;  // The inputs, then the target.
  std::vector<std::size_t> rows_;
  DecimalMark file_mark_ = DecimalMark::kAuto;
};

}  // namespace

SharedBytes read_csv(const std::string& name, std::string bytes, const CsvSpec& spec, Task task) {
  std::vector<std::string> notes;
  const CsvGrid grid(name, decode_text(name, std::move(bytes), spec.encoding, notes), spec, notes);
  return TableBuilder(grid, spec, notes).build(task);
}

}  // namespace worker
