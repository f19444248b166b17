#include "worker/data/csv_grid.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "worker/base/error.h"
#include "worker/base/text.h"
#include "worker/data/csv_number.h"
#include "worker/data/csv_records.h"

namespace worker {
namespace {

// The earlier separator wins a tie. The comma is last because it also occurs inside numbers.
constexpr std::string_view kSeparators = "\t;|,";
constexpr std::size_t kSampleRows = 100;
constexpr std::size_t kMaxCells = 100'000'000;

// How the top of the file looks when split at one separator.
struct Layout {
  char separator = ',';
  Record header;  // Or the first row of data, in a file without one.
  bool names_target = false;
  std::size_t regular_rows = 0;  // How many rows have the most common number of cells.
  std::size_t rows_above = 0;
};

std::size_t filled_cells(const Record& record) {
  return record.cells.size() - static_cast<std::size_t>(std::ranges::count(record.cells, ""));
}

// Removes Excel's "sep=;" line and returns its separator. The line feed stays, to preserve row numbers.
std::optional<char> take_declared_separator(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  const std::size_t size = line.size();
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 5 || fold_case(line.substr(0, 4)) != "sep=") return std::nullopt;
  text.remove_prefix(size);
  return line[4];
}

std::vector<Record> sample_records(const std::string& file, std::string_view text, char separator) {
  std::vector<Record> sample;
  try {
    split_records(file, text, separator, [&](const Record& record) {
      sample.push_back(record);
      return sample.size() < kSampleRows;
    });
  } catch (const InputError&) {
    // The wrong separator can cause quoting errors. Real ones are reported when the whole file is parsed.
    return sample;
  }
  return sample;
}

// A row of data can match --target too, if the user passed a class label or a column number by mistake.
// `follows_full_row` means that an earlier row has at least as many non-empty cells.
bool looks_like_data(const Record& record, bool follows_full_row, const std::string& target) {
  return std::ranges::any_of(record.cells, [&](const std::string& cell) {
    if (!read_number(cell).is_valid()) return false;
    return follows_full_row ||
           (cell.find_first_of(".,") != std::string::npos && read_number(target).is_valid());
  });
}

// Of the rows that name the target, the header is the one with the most non-empty cells, because a title or
// a line of metadata may name the target too.
Layout layout_with_separator(const std::vector<Record>& sample, char separator, const CsvSpec& spec) {
  std::map<std::size_t, std::size_t> rows_by_width;
  for (const Record& record : sample) {
    if (filled_cells(record) > 1) ++rows_by_width[record.cells.size()];
  }
  Layout layout{separator};
  std::size_t usual_width = 0;
  for (const auto& [width, rows] : rows_by_width) {
    if (rows >= layout.regular_rows) std::tie(usual_width, layout.regular_rows) = std::pair(width, rows);
  }

  const std::string target = fold_case(normalise_text(spec.target));
  const auto is_target = [&](const std::string& cell) { return fold_case(cell) == target; };
  std::size_t max_filled = 0;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const Record& record = sample[i];
    if (filled_cells(record) < 2) continue;
    const bool names_target = spec.header && !target.empty() &&
                              std::ranges::any_of(record.cells, is_target) &&
                              !looks_like_data(record, max_filled >= filled_cells(record), target);
    max_filled = std::max(max_filled, filled_cells(record));
    const bool first_regular = layout.header.cells.empty() && record.cells.size() == usual_width;
    const bool better =
        names_target && (!layout.names_target || filled_cells(record) > filled_cells(layout.header));
    if (first_regular || better) {
      layout.header = record;
      layout.names_target = names_target;
      layout.rows_above = i;
    }
  }
  return layout;
}

Layout find_layout(const std::string& file, std::string_view text, std::optional<char> declared,
                   const CsvSpec& spec) {
  Layout best;
  for (const char separator : declared ? std::string(1, *declared) : std::string(kSeparators)) {
    Layout layout = layout_with_separator(sample_records(file, text, separator), separator, spec);
    if (std::tie(layout.names_target, layout.regular_rows) > std::tie(best.names_target, best.regular_rows)) {
      best = std::move(layout);
    }
  }
  if (!best.header.cells.empty()) return best;

  // Reading the first row again reports an unclosed quote or too many columns, if that is the cause.
  bool empty = true;
  split_records(file, text, declared.value_or(','), [&](const Record&) { return empty = false; });
  if (empty) throw InputError("{} is empty", file);
  throw InputError("{} has only one column. Separate columns with commas, semicolons, tabs or |", file);
}

}  // namespace

CsvGrid::CsvGrid(std::string file, std::string_view text, const CsvSpec& spec,
                 std::vector<std::string>& notes)
    : file_(std::move(file)) {
  const std::optional<char> declared = take_declared_separator(text);
  const Layout layout = find_layout(file_, text, declared, spec);
  separator_ = layout.separator;
  names_ = layout.header.cells;
  if (!spec.header) {
    for (std::size_t i = 0; i < names_.size(); ++i) names_[i] = std::to_string(i + 1);
  }
  if (spec.target.empty()) {
    throw InputError("{}: say which column to predict with --target=NAME. The columns are {}", file_,
                     quoted_list(names_));
  }
  find_column(spec.target, "target");
  if (spec.header && !layout.names_target) {
    throw InputError(
        "{}: row {} looks like data, not like a header. "
        "Pass --header=False and name columns by number, from 1",
        file_, layout.header.row);
  }
  if (layout.rows_above > 0) {
    notes.push_back(fmt::format("the table starts at row {}; what is above is skipped", layout.header.row));
  }

  split_records(file_, text, separator_, [&](const Record& record) {
    // Concatenated files repeat the header.
    const bool is_header = spec.header && record.cells == names_;
    if (record.row >= layout.header.row && !is_header) add_row(record.row, record.cells);
    return true;
  });
  if (rows() == 0) throw InputError("{} has a header but no rows of data", file_);
}

void CsvGrid::add_row(std::size_t number, const std::vector<std::string>& cells) {
  // A trailing separator may be in the header, in the rows, or in both.
  const auto filled_from = [](const std::vector<std::string>& row, std::size_t first) {
    for (std::size_t i = first; i < row.size(); ++i) {
      if (!row[i].empty()) return true;
    }
    return false;
  };
  if (filled_from(cells, names_.size()) || filled_from(names_, cells.size())) {
    throw InputError("{}: row {} has {} cell{}, but the table has {} columns. {}", file_, number,
                     cells.size(), cells.size() == 1 ? "" : "s", names_.size(),
                     cells.size() < names_.size() ? "Complete the row, or delete it if it is a note"
                                                  : fmt::format("Put cells that hold {} in double quotes",
                                                                in_quotes({&separator_, 1})));
  }
  if (cell_starts_.size() + names_.size() > kMaxCells) {
    throw InputError("{} has more than the limit of {} cells. Use a sample of it", file_, kMaxCells);
  }
  row_numbers_.push_back(number);
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (i < cells.size()) cell_text_ += cells[i];
    cell_starts_.push_back(cell_text_.size());
  }
}

std::string_view CsvGrid::cell(std::size_t row, std::size_t column) const {
  const std::size_t index = row * names_.size() + column;
  return {cell_text_.data() + cell_starts_[index], cell_starts_[index + 1] - cell_starts_[index]};
}

std::size_t CsvGrid::find_column(const std::string& name, std::string_view flag) const {
  const std::string wanted = normalise_text(name);
  const bool exact = std::ranges::count(names_, wanted) > 0;
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (exact ? names_[i] == wanted : fold_case(names_[i]) == fold_case(wanted)) found.push_back(i);
  }
  if (found.size() == 1) return found.front();
  if (!found.empty()) {
    throw InputError("{}: columns {} and {} are both named {}. Rename one", file_, found[0] + 1, found[1] + 1,
                     in_quotes(name));
  }
  if (const auto guess = closest_match(wanted, names_)) {
    throw InputError("--{}: {} has no column {}. Did you mean {}?", flag, file_, in_quotes(name),
                     in_quotes(*guess));
  }
  throw InputError(
      "--{}: {} has no column {}. Its columns are {}. If it has no header, pass --header=False "
      "and name columns by number, from 1",
      flag, file_, in_quotes(name), quoted_list(names_));
}

std::string CsvGrid::label(std::size_t column) const {
  return names_[column].empty() ? std::to_string(column + 1) : in_quotes(names_[column]);
}

std::string CsvGrid::where(std::size_t row, std::size_t column) const {
  return fmt::format("{}: row {}, column {}", file_, row_numbers_[row], label(column));
}

}  // namespace worker
