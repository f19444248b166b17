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

// Commas come last because they also occur inside numbers; the earlier one wins a tie.
constexpr std::string_view kSeparators = "\t;|,";
constexpr std::size_t kSampleRows = 100;
constexpr std::size_t kMostCells = 100'000'000;

// How the top of the file looks when split at one separator.
struct Layout {
  char separator = ',';
  Record header;  // Or the first row of data, in a file without one.
  bool names_target = false;
  std::size_t regular_rows = 0;  // Those of the commonest width.
  std::size_t rows_above = 0;
};

std::size_t filled_cells(const Record& record) {
  return record.cells.size() - static_cast<std::size_t>(std::ranges::count(record.cells, ""));
}

// The character in Excel's "sep=;" line, which is blanked so that row numbers hold.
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
    // Quotes go wrong under the wrong separator. Under the right one, the full reading reports them.
  }
  return sample;
}

// A row of data can hold the target's name too, when --target is a label or a column's number by mistake.
bool looks_like_data(const Record& record, bool below_as_full_a_row, const std::string& target) {
  return std::ranges::any_of(record.cells, [&](const std::string& cell) {
    if (!read_number(cell).is_valid()) return false;
    return below_as_full_a_row ||
           (cell.find_first_of(".,") != std::string::npos && read_number(target).is_valid());
  });
}

// The header is the fullest row that names the target: a title or an export's details may name it too.
Layout survey(const std::vector<Record>& sample, char separator, const CsvSpec& spec) {
  std::map<std::size_t, std::size_t> rows_by_width;
  for (const Record& record : sample) {
    if (filled_cells(record) > 1) ++rows_by_width[record.cells.size()];
  }
  Layout layout{separator};
  std::size_t usual_width = 0;
  for (const auto& [width, rows] : rows_by_width) {
    if (rows >= layout.regular_rows) std::tie(usual_width, layout.regular_rows) = std::pair(width, rows);
  }

  const std::string target = fold_case(tidy(spec.target));
  const auto is_target = [&](const std::string& cell) { return fold_case(cell) == target; };
  std::size_t fullest = 0;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const Record& record = sample[i];
    if (filled_cells(record) < 2) continue;
    const bool names_target = spec.header && !target.empty() &&
                              std::ranges::any_of(record.cells, is_target) &&
                              !looks_like_data(record, fullest >= filled_cells(record), target);
    fullest = std::max(fullest, filled_cells(record));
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
    Layout layout = survey(sample_records(file, text, separator), separator, spec);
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

Grid::Grid(std::string file, std::string_view text, const CsvSpec& spec, std::vector<std::string>& notes)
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
                     listed(names_));
  }
  find_column(spec.target, "target");
  if (spec.header && !layout.names_target) {
    throw InputError(
        "{}: row {} looks like data, not like a header. Pass --header=False and name columns by number, from "
        "1",
        file_, layout.header.row);
  }
  if (layout.rows_above > 0) {
    notes.push_back(fmt::format("the table starts at row {}; what is above is skipped", layout.header.row));
  }

  split_records(file_, text, separator_, [&](const Record& record) {
    // The header comes again where files were joined end to end.
    const bool is_header = spec.header && record.cells == names_;
    if (record.row >= layout.header.row && !is_header) add_row(record.row, record.cells);
    return true;
  });
  if (rows() == 0) throw InputError("{} has a header but no rows of data", file_);
}

void Grid::add_row(std::size_t number, const std::vector<std::string>& cells) {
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
  if (cell_starts_.size() + names_.size() > kMostCells) {
    throw InputError("{} has over {} cells, the limit. Use a sample of it", file_, kMostCells);
  }
  row_numbers_.push_back(number);
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (i < cells.size()) cell_text_ += cells[i];
    cell_starts_.push_back(cell_text_.size());
  }
}

std::string_view Grid::cell(std::size_t row, std::size_t column) const {
  const std::size_t index = row * names_.size() + column;
  return {cell_text_.data() + cell_starts_[index], cell_starts_[index + 1] - cell_starts_[index]};
}

std::size_t Grid::find_column(const std::string& name, std::string_view flag) const {
  const std::string wanted = tidy(name);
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
  if (const auto guess = closest(wanted, names_)) {
    throw InputError("--{}: {} has no column {}. Did you mean {}?", flag, file_, in_quotes(name),
                     in_quotes(*guess));
  }
  throw InputError(
      "--{}: {} has no column {}. Its columns are {}. If it has no header, pass --header=False "
      "and name columns by number, from 1",
      flag, file_, in_quotes(name), listed(names_));
}

std::string Grid::label(std::size_t column) const {
  return names_[column].empty() ? std::to_string(column + 1) : in_quotes(names_[column]);
}

std::string Grid::where(std::size_t row, std::size_t column) const {
  return fmt::format("{}: row {}, column {}", file_, row_numbers_[row], label(column));
}

}  // namespace worker
