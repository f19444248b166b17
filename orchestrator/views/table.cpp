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
#include "orchestrator/views/text_table.h"

namespace sweep {
namespace {

using TextRow = std::vector<std::string>;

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

std::unique_ptr<RowSink> make_table_writer(Format format, std::FILE* out, ColumnPriorities priorities) {
  if (format == Format::kJson) return std::make_unique<JsonWriter>(out);
  if (format == Format::kCsv) return std::make_unique<CsvWriter>(out);
  if (format == Format::kMarkdown) return make_markdown_table(out);
  if (format == Format::kLatex) return make_latex_table(out);
  return make_aligned_table(out, std::move(priorities));
}

void write_rows(const std::vector<Fields>& rows, Format format, std::FILE* out, ColumnPriorities priorities) {
  if (rows.empty() && format != Format::kJson) return;
  const auto writer = make_table_writer(format, out, std::move(priorities));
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

std::string display_with_spread(double mean, double spread) {
  constexpr int kMaxDecimals = 8;
  if (!std::isfinite(spread)) return format_number(mean);
  const double decimals = spread > 0 ? std::max(0.0, 1 - std::floor(std::log10(spread))) : HUGE_VAL;
  if (decimals > kMaxDecimals || std::abs(mean) >= 1e15)
    return fmt::format("{}{}{:.2g}", format_number(mean), kPlusMinus, spread);
  return fmt::format("{0:.{3}f}{1}{2:.{3}f}", mean, kPlusMinus, spread, static_cast<int>(decimals));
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
