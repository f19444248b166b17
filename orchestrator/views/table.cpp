#include "orchestrator/views/table.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"
#include "orchestrator/views/terminal.h"

namespace sweep {
namespace {

using TextRow = std::vector<std::string>;

// Buffers the first rows to choose the columns' widths, then prints each further row as it comes.
class AlignedWriter : public RowSink {
 public:
  explicit AlignedWriter(std::FILE* out) : out_(out), terminal_(::fileno(out)) {}

  void begin(const TextRow& columns) override {
    std::ranges::transform(columns, std::back_inserter(header_), printable);
    std::ranges::transform(header_, std::back_inserter(widths_), display_width);
    is_text_column_.resize(columns.size());
  }

  void add(const std::vector<Value>& row) override {
    TextRow cells;
    std::ranges::transform(row, std::back_inserter(cells), display_text);
    if (has_begun_printing_) return fmt::print(out_, "{}\n", line(cells));
    for (std::size_t i = 0; i < cells.size(); ++i) {
      widths_[i] = std::max(widths_[i], std::min(display_width(cells[i]), kMaxColumnWidth));
      is_text_column_[i] = is_text_column_[i] || (!row[i].is_null() && !parse_real(cells[i]));
    }
    buffered_rows_.push_back(std::move(cells));
    if (buffered_rows_.size() == kMaxBufferedRows) end();
  }

  void end() override {
    if (std::exchange(has_begun_printing_, true)) return;
    fmt::print(out_, "{}\n", terminal_.paint(TextStyle::kBold, line(header_)));
    for (const TextRow& cells : buffered_rows_) fmt::print(out_, "{}\n", line(cells));
  }

 private:
  static constexpr std::size_t kMaxBufferedRows = 2000;
  // A longer cell misaligns its own row, and does not widen the column for all the others.
  static constexpr int kMaxColumnWidth = 120;

  std::string line(const TextRow& cells) const {
    std::string text;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string padding(static_cast<std::size_t>(std::max(0, widths_[i] - display_width(cells[i]))),
                                ' ');
      text += (is_text_column_[i] ? cells[i] + padding : padding + cells[i]) + "  ";
    }
    return text.substr(0, text.find_last_not_of(' ') + 1);
  }

  std::FILE* out_;
  Terminal terminal_;
  TextRow header_;
  std::vector<int> widths_;
  std::vector<bool> is_text_column_;
  std::vector<TextRow> buffered_rows_;
  bool has_begun_printing_ = false;
};

class JsonWriter : public RowSink {
 public:
  explicit JsonWriter(std::FILE* out) : out_(out) {}

  // A join can give two columns the same name, and a JSON parser would keep only one, so number the repeats.
  void begin(const TextRow& columns) override {
    std::set<std::string> taken;
    for (const std::string& column : columns) {
      std::string key = column;
      for (int copy = 2; !taken.insert(key).second; ++copy) key = fmt::format("{}:{}", column, copy);
      keys_.push_back(json_quote(key));
    }
  }

  void add(const std::vector<Value>& row) override {
    TextRow members(row.size());
    for (std::size_t i = 0; i < row.size(); ++i) members[i] = keys_[i] + ": " + row[i].json();
    fmt::print(out_, "{}\n  {{{}}}", std::exchange(has_rows_, true) ? "," : "[", join(members, ", "));
  }

  void end() override { fmt::print(out_, "{}]\n", has_rows_ ? "\n" : "["); }

 private:
  std::FILE* out_;
  TextRow keys_;
  bool has_rows_ = false;
};

class CsvWriter : public RowSink {
 public:
  explicit CsvWriter(std::FILE* out) : out_(out), is_terminal_(::isatty(::fileno(out)) != 0) {}

  void begin(const TextRow& columns) override { add({columns.begin(), columns.end()}); }

  void add(const std::vector<Value>& row) override {
    TextRow cells;
    for (const Value& value : row) cells.push_back(cell(value));
    // Most CSV parsers skip an empty line, so quote a single empty cell.
    fmt::print(out_, "{}\n", cells == TextRow{""} ? "\"\"" : join(cells, ","));
  }

  void end() override {}

 private:
  std::string cell(const Value& value) const {
    if (value.is_null()) return "";
    if (value.is_number()) return std::isnan(value.real()) ? "NaN" : value.argument();
    std::string text = value.kind() == Value::Kind::kText ? value.argument() : value.json();
    if (is_terminal_) text = printable(text);
    // A spreadsheet would run it as a formula.
    if (text.find_first_of("=+-@\t\r") == 0 && !parse_real(text)) text.insert(0, "'");
    return text.find_first_of(",;\"\r\n") == std::string::npos ? text : double_quoted(text);
  }

  std::FILE* out_;
  bool is_terminal_;
};

}  // namespace

std::unique_ptr<RowSink> make_table_writer(Format format, std::FILE* out) {
  if (format == Format::kJson) return std::make_unique<JsonWriter>(out);
  if (format == Format::kCsv) return std::make_unique<CsvWriter>(out);
  return std::make_unique<AlignedWriter>(out);
}

void write_rows(const std::vector<Fields>& rows, Format format, std::FILE* out) {
  if (rows.empty() && format != Format::kJson) return;
  const auto writer = make_table_writer(format, out);
  TextRow columns;
  if (!rows.empty()) std::ranges::transform(rows.front(), std::back_inserter(columns), &Field::name);
  writer->begin(columns);
  for (const Fields& row : rows) {
    std::vector<Value> cells;
    std::ranges::transform(row, std::back_inserter(cells), &Field::value);
    writer->add(cells);
  }
  writer->end();
}

std::string display_text(const Value& value) {
  if (value.is_null()) return "-";
  return value.kind() == Value::Kind::kReal ? format_number(value.real()) : printable(value.argument());
}

Value display_seconds(const Value& seconds) {
  return seconds.is_null() ? seconds : Value(fmt::format("{:.3f}", seconds.real()));
}

std::string display_fields(const Fields& fields) {
  TextRow parts;
  for (const auto& [name, value] : fields) parts.push_back(printable(name + "=" + value.argument()));
  return join(parts, " ");
}

}  // namespace sweep
