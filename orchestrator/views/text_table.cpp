#include "orchestrator/views/text_table.h"

#include <algorithm>
#include <utility>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/units.h"

namespace sweep {

void TextTable::begin(const std::vector<std::string>& titles) {
  for (const std::string& title : titles) columns_.push_back({printable(title)});
}

void TextTable::add(const std::vector<Value>& row) {
  constexpr std::size_t kMaxBufferedRows = 2000;
  Cells cells(row.size());
  std::ranges::transform(row, cells.begin(), display_text);
  if (has_begun_printing_) return print_row(cells);
  for (std::size_t i = 0; i < cells.size(); ++i)
    columns_[i].is_text |= !row[i].is_null() && !is_numeric_cell(cells[i]);
  buffered_rows_.push_back(std::move(cells));
  if (buffered_rows_.size() == kMaxBufferedRows) print_buffered();
}

void TextTable::end() {
  print_buffered();
  print_foot();
}

void TextTable::print_buffered() {
  if (std::exchange(has_begun_printing_, true)) return;
  print_head(columns_, buffered_rows_);
  for (const Cells& cells : std::exchange(buffered_rows_, {})) print_row(cells);
}

bool is_numeric_cell(std::string_view cell) {
  const std::size_t sign = cell.find(kPlusMinus);
  return parse_real(cell.substr(0, sign)) &&
         (sign == std::string_view::npos || parse_real(cell.substr(sign + kPlusMinus.size())));
}

}  // namespace sweep
