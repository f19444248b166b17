#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"
#include "orchestrator/ingest/files/row_parser.h"

namespace sweep {
namespace {

constexpr std::size_t kMaxCsvRowBytes = 256 << 10;

bool is_summary_label(const std::string& cell) {
  return std::ranges::any_of(
      std::array{"mean", "avg", "average", "std", "sd", "median", "min", "max", "best", "total", "overall"},
      [&](const char* label) { return cell.starts_with(label); });
}

class CsvParser : public RowParser {
 public:
  explicit CsvParser(Handlers handlers) : RowParser(std::move(handlers)) { csv_init(&parser_, 0); }
  ~CsvParser() override { csv_free(&parser_); }

  void feed(std::string_view bytes) override {
    while (!bytes.empty() && !has_given_up_) {
      const std::size_t size = std::min(bytes.find_first_of("\r\n"), bytes.size() - 1) + 1;
      line_.append(bytes.substr(0, size));
      bytes.remove_prefix(size);
      if (row_bytes_ == 0) row_line_ = line_number_ + 1;
      row_bytes_ += size;
      if (row_bytes_ > kMaxCsvRowBytes) {
        give_up(fmt::format("a row is longer than the limit of {}; check for a quote that is never closed",
                            format_size(kMaxCsvRowBytes)));
      } else if (line_.ends_with('\n') || line_.ends_with('\r')) {
        read_line();
      }
    }
  }

  void finish() override {
    feed("\n");
    if (!has_given_up_ && row_bytes_ > 0) handlers_.on_problem("a quote is never closed", row_line_);
  }

 private:
  void give_up(const std::string& problem) {
    handlers_.on_problem(problem + ". The rest of the file is ignored", row_line_);
    has_given_up_ = true;
  }

  void read_line() {
    const std::string line = std::exchange(line_, {});
    const bool starts_row = row_bytes_ == line.size();
    const bool ends_crlf = std::exchange(ended_in_return_, line.ends_with('\r')) && line == "\n";
    if (!ends_crlf) ++line_number_;
    if (starts_row && (line.find_first_not_of(" \t\r\n") == std::string::npos ||
                       (header_.empty() && line.starts_with('#')))) {
      row_bytes_ = 0;
      return;
    }
    if (starts_row && header_.empty()) choose_delimiter(line);
    csv_parse(
        &parser_, line.data(), line.size(),
        [](void* text, std::size_t size, void* self) {
          static_cast<CsvParser*>(self)->cells_.emplace_back(trim({static_cast<const char*>(text), size}));
        },
        [](int, void* self) { static_cast<CsvParser*>(self)->has_row_ended_ = true; }, this);
    if (!std::exchange(has_row_ended_, false)) return;
    row_bytes_ = 0;
    read_row(std::exchange(cells_, {}));
  }

  void choose_delimiter(const std::string& header) {
    constexpr std::array kDelimiters = {',', ';', '\t'};
    delimiter_ = *std::ranges::max_element(kDelimiters, {},
                                           [&](char each) { return std::ranges::count(header, each); });
    csv_set_delim(&parser_, static_cast<unsigned char>(delimiter_));
    csv_set_space_func(&parser_, [](unsigned char c) { return c == ' ' ? 1 : 0; });
  }

  void read_row(std::vector<std::string> cells) {
    const auto is_number = [](const std::string& cell) { return parse_real(cell).has_value(); };
    if (header_.empty() && std::ranges::all_of(cells, is_number))
      return give_up("its first row must name the columns");
    // A script that appends often writes its header again.
    const bool is_header =
        header_.empty() ||
        (std::ranges::none_of(cells, is_number) && std::ranges::any_of(cells, [&](const std::string& cell) {
           return !cell.empty() && std::ranges::count(header_, cell) > 0;
         }));
    if (is_header) {
      header_ = std::move(cells);
      return;
    }
    while (cells.size() > header_.size() && cells.back().empty()) cells.pop_back();
    while (cells.size() < header_.size() && header_[cells.size()].empty()) cells.emplace_back();
    if (cells.size() != header_.size()) {
      return handlers_.on_problem(fmt::format("the row has {}, but the header has {}",
                                              count_with_noun(std::ssize(cells), "cell"), header_.size()),
                                  row_line_);
    }
    // A row such as "mean" or "std" sums up the numbered rows above it.
    has_numbered_rows_ |= is_number(cells.front());
    if (has_numbered_rows_ && is_summary_label(lowercase(cells.front()))) return;
    Fields fields;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (!header_[i].empty() && !cells[i].empty()) fields.push_back({header_[i], plain_number(cells[i])});
    }
    add_row(std::move(fields), row_line_);
  }

  // Takes the number out of "87.5%" and "tensor(0.5)", and out of "0,5" where commas do not divide cells.
  std::string plain_number(std::string cell) const {
    if (const auto open = cell.find('(');
        open != std::string::npos && (cell.starts_with("tensor") || cell.starts_with("np.")))
      return cell.substr(open + 1, cell.find_first_of(",)") - open - 1);
    if (cell.ends_with('%')) cell.pop_back();
    if (delimiter_ == ';') std::ranges::replace(cell, ',', '.');
    return cell;
  }

  csv_parser parser_{};
  char delimiter_ = ',';
  std::vector<std::string> header_;
  std::vector<std::string> cells_;
  std::string line_;
  std::size_t row_bytes_ = 0;
  std::int64_t line_number_ = 0;
  std::int64_t row_line_ = 1;
  bool ended_in_return_ = false;
  bool has_row_ended_ = false;
  bool has_given_up_ = false;
  bool has_numbered_rows_ = false;
};

}  // namespace

std::unique_ptr<RowParser> make_csv_parser(RowParser::Handlers handlers) {
  return std::make_unique<CsvParser>(std::move(handlers));
}

}  // namespace sweep
