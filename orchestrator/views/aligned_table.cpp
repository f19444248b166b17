#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"
#include "orchestrator/views/terminal.h"
#include "orchestrator/views/text_table.h"

namespace sweep {
namespace {

// In a terminal that is too narrow, it gives up the least useful things first, and says which.
class AlignedTable : public TextTable {
 public:
  AlignedTable(std::FILE* out, ColumnPriorities priorities)
      : out_(out), terminal_(::fileno(out)), priorities_(std::move(priorities)) {}

 private:
  static constexpr int kGap = 2;

  struct ShownColumn : Column {
    std::size_t index = 0;
    int width = 0;
    bool is_rounded = false;
    bool is_cut = false;
  };

  void print_head(const std::vector<Column>& columns, const std::vector<Cells>& first_rows) override {
    Cells titles;
    for (const Column& column : columns) {
      measure(shown_.emplace_back(ShownColumn{column, titles.size()}), first_rows);
      titles.push_back(column.title);
    }
    if (terminal_.is_interactive() && shown_.size() > 1) fit_to_terminal(first_rows);
    fmt::print(out_, "{}\n", terminal_.paint(TextStyle::kBold, line(titles)));
  }

  void print_row(const Cells& cells) override { fmt::print(out_, "{}\n", line(cells)); }

  void print_foot() override {
    const bool has_shortened = std::ranges::any_of(
        shown_, [](const ShownColumn& column) { return column.is_rounded || column.is_cut; });
    if (dropped_.empty() && !has_shortened) return;
    const std::string names = cut_to_width(join(dropped_, ", "), 120);
    const std::string changes =
        dropped_.empty() ? "long values are shortened"
                         : fmt::format("this leaves out the column{} {}{}", dropped_.size() == 1 ? "" : "s",
                                       names, has_shortened ? ", and shortens long values" : "");
    fmt::print(out_, "{}\n",
               terminal_.paint(TextStyle::kFaint,
                               terminal_.wrap("To fit, " + changes + ". `| less -S` shows all.")));
  }

  static void measure(ShownColumn& column, const std::vector<Cells>& rows) {
    // A longer cell misaligns its own row, and does not widen the column for all the others.
    constexpr int kMaxColumnWidth = 120;
    column.width = display_width(column.title);
    for (const Cells& cells : rows)
      column.width = std::max(column.width, std::min(display_width(text_of(column, cells)), kMaxColumnWidth));
  }

  static std::string text_of(const ShownColumn& column, const Cells& cells) {
    constexpr std::size_t kLongNumber = 12;
    const std::string& cell = cells[column.index];
    if (column.is_cut) return cut_to_width(cell, column.width);
    const bool is_long_real =
        column.is_rounded && cell.size() > kLongNumber && cell.find('.') != std::string::npos;
    const auto number = is_long_real ? parse_real(cell) : std::nullopt;
    return number ? fmt::format("{:.4g}", *number) : cell;
  }

  int excess() const {
    return std::accumulate(shown_.begin(), shown_.end(), -kGap - terminal_.width(),
                           [](int sum, const ShownColumn& column) { return sum + column.width + kGap; });
  }

  void fit_to_terminal(const std::vector<Cells>& rows) {
    for (ShownColumn& column : shown_) {
      ShownColumn rounded = column;
      rounded.is_rounded = true;
      measure(rounded, rows);
      if (excess() > 0 && rounded.width < column.width) column = rounded;
    }
    for (const std::string& title : priorities_.expendable) {
      const auto column = std::ranges::find(shown_, title, &ShownColumn::title);
      if (column == shown_.end() || excess() <= 0 || shown_.size() == 1) continue;
      dropped_.push_back(title);
      shown_.erase(column);
    }
    const std::vector<ShownColumn> before_cutting = shown_;
    constexpr int kShortestText = 12;
    constexpr int kUsualText = 24;
    cut_widest([](const ShownColumn& column) {
      return std::clamp(display_width(column.title), int{kShortestText}, int{kUsualText});
    });
    // Short texts are better than a missing column, but not if columns must go anyway.
    if (excess() > 0) {
      shown_ = before_cutting;
      cut_widest([](const ShownColumn&) { return kUsualText; });
    }
    drop_while_too_wide([&](const ShownColumn& column) {
      return std::ranges::count(priorities_.essential, column.title) == 0;
    });
    drop_while_too_wide([](const ShownColumn&) { return true; });
    // Dropping a column may have made room.
    for (ShownColumn& column : shown_)
      column = *std::ranges::find(before_cutting, column.index, &ShownColumn::index);
    cut_widest([](const ShownColumn&) { return 1; });
    for (ShownColumn& column : shown_) {
      column.is_cut |= std::ranges::any_of(
          rows, [&](const Cells& cells) { return display_width(text_of(column, cells)) > column.width; });
    }
  }

  void cut_widest(const std::function<int(const ShownColumn&)>& min_width) {
    const auto width_if_it_may_shrink = [&](const ShownColumn& column) {
      return column.width > min_width(column) ? column.width : 0;
    };
    while (excess() > 0) {
      ShownColumn& widest = *std::ranges::max_element(shown_, {}, width_if_it_may_shrink);
      if (width_if_it_may_shrink(widest) == 0) return;
      --widest.width;
      widest.is_cut = true;
    }
  }

  // From the right. The first column says what a row is about, so it stays.
  void drop_while_too_wide(const std::function<bool(const ShownColumn&)>& may_drop) {
    for (auto column = shown_.end() - 1; column != shown_.begin() && excess() > 0; --column) {
      if (!may_drop(*column)) continue;
      dropped_.insert(dropped_.begin(), column->title);
      column = shown_.erase(column);
    }
  }

  std::string line(const Cells& cells) const {
    std::string text;
    for (const ShownColumn& column : shown_) {
      const std::string cell = text_of(column, cells);
      const std::string padding(static_cast<std::size_t>(std::max(0, column.width - display_width(cell))),
                                ' ');
      text += (column.is_text ? cell + padding : padding + cell) + std::string(kGap, ' ');
    }
    return text.substr(0, text.find_last_not_of(' ') + 1);
  }

  std::FILE* out_;
  Terminal terminal_;
  ColumnPriorities priorities_;
  std::vector<ShownColumn> shown_;
  std::vector<std::string> dropped_;
};

}  // namespace

std::unique_ptr<RowSink> make_aligned_table(std::FILE* out, ColumnPriorities priorities) {
  return std::make_unique<AlignedTable>(out, std::move(priorities));
}

}  // namespace sweep
