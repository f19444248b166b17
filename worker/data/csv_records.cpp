#include "worker/data/csv_records.h"

#include <csv.h>

#include <algorithm>
#include <exception>
#include <memory>

#include "worker/base/error.h"
#include "worker/base/text.h"

namespace worker {
namespace {

constexpr std::size_t kLongestCell = std::size_t{1} << 20U;
// More than a spreadsheet can leave behind.
constexpr std::size_t kMostEmptyRows = 2'000'000;
constexpr std::size_t kBufferGrowth = std::size_t{64} << 10U;

// What libcsv's callbacks fill. They must not throw through C, so a failure waits here.
struct Collector {
  Record record{1};
  bool complete = false;
  std::exception_ptr failure;

  static void on_cell(void* data, std::size_t size, void* self) {
    auto& collector = *static_cast<Collector*>(self);
    try {
      collector.record.cells.push_back(tidy({static_cast<const char*>(data), size}));
    } catch (...) {
      collector.failure = std::current_exception();
    }
  }

  static void on_row_end(int /*terminator*/, void* self) { static_cast<Collector*>(self)->complete = true; }
};

// An empty row, or the fence around a table that was copied from Markdown.
bool holds_nothing(const Record& record) {
  return std::ranges::all_of(record.cells, &std::string::empty) ||
         (record.cells.size() == 1 && record.cells[0].starts_with("```"));
}

}  // namespace

void split_records(const std::string& name, std::string_view text, char separator,
                   const std::function<bool(const Record&)>& consume) {
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  csv_set_blk_size(&parser, kBufferGrowth);

  Collector collector;
  Record& record = collector.record;
  const auto feed = [&](std::string_view bytes) {
    if (csv_parse(&parser, bytes.data(), bytes.size(), Collector::on_cell, Collector::on_row_end,
                  &collector) != bytes.size()) {
      throw std::bad_alloc();
    }
    if (collector.failure) std::rethrow_exception(collector.failure);
  };

  std::size_t empty_rows = 0;
  // Line by line, so that at most one row ends in each round.
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    feed(line);
    feed("\n");
    if (record.cells.size() > kMostColumns) {
      throw InputError("{}: row {} has over {} columns, the limit", name, record.row, kMostColumns);
    }
    if (collector.complete) {
      empty_rows = holds_nothing(record) ? empty_rows + 1 : 0;
      if (empty_rows > kMostEmptyRows) {
        throw InputError("{}: over {} empty rows on end, the limit. Delete them", name, kMostEmptyRows);
      }
      if (empty_rows == 0 && !consume(record)) return;
      collector.complete = false;
      record.cells.clear();
      ++record.row;
    } else if (text.empty() || csv_get_buffer_size(&parser) > kLongestCell + kBufferGrowth) {
      throw InputError("{}: row {}, column {}: a quote (\") opens here and is not closed. Close or remove it",
                       name, record.row, record.cells.size() + 1);
    }
  }
}

}  // namespace worker
