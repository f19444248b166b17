#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "orchestrator/views/terminal.h"
#include "orchestrator/views/text_table.h"

namespace sweep {
namespace {

std::string markdown_text(std::string_view text) {
  constexpr std::string_view kSpecial = "\\`*_[]<>&|~$";
  const auto is_in_word = [&](std::size_t i) {
    return i < text.size() && std::isalnum(static_cast<unsigned char>(text[i])) != 0;
  };
  std::string escaped;
  for (std::size_t i = 0; i < text.size(); ++i) {
    // Within a word, as in val_loss, an underscore is no emphasis.
    const bool is_harmless = text[i] == '_' && is_in_word(i - 1) && is_in_word(i + 1);
    if (text[i] == '<') {
      escaped += "&lt;";  // not every dialect takes a backslash here
    } else {
      if (kSpecial.find(text[i]) != std::string_view::npos && !is_harmless) escaped += '\\';
      escaped += text[i];
    }
  }
  return escaped;
}

// GitHub's dialect. The cells are padded, so that it reads well as plain text too.
class MarkdownTable : public TextTable {
 public:
  explicit MarkdownTable(std::FILE* out) : out_(out) {}

 private:
  void print_head(const std::vector<Column>& columns, const std::vector<Cells>& first_rows) override {
    constexpr int kMaxPaddedWidth = 60;
    Cells titles;
    std::string rule = "|";
    for (const Column& column : columns) {
      int width = std::max(3, display_width(markdown_text(column.title)));
      for (const Cells& cells : first_rows)
        width =
            std::max(width, std::min(display_width(markdown_text(cells[titles.size()])), kMaxPaddedWidth));
      const std::string dashes(static_cast<std::size_t>(width - 1), '-');
      rule += column.is_text ? " :" + dashes + " |" : " " + dashes + ": |";
      widths_.push_back(width);
      titles.push_back(column.title);
    }
    columns_ = columns;
    print_row(titles);
    fmt::print(out_, "{}\n", rule);
  }

  void print_row(const Cells& cells) override {
    std::string line = "|";
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string cell = markdown_text(cells[i]);
      const std::string padding(static_cast<std::size_t>(std::max(0, widths_[i] - display_width(cell))), ' ');
      line += " " + (columns_[i].is_text ? cell + padding : padding + cell) + " |";
    }
    fmt::print(out_, "{}\n", line);
  }

  void print_foot() override {}

  std::FILE* out_;
  std::vector<Column> columns_;
  std::vector<int> widths_;
};

}  // namespace

std::unique_ptr<RowSink> make_markdown_table(std::FILE* out) {
  return std::make_unique<MarkdownTable>(out);
}

}  // namespace sweep
