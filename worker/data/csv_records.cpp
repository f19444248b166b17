#include "worker/data/csv_records.h"

#include <csv.h>

#include <algorithm>
#include <exception>
#include <memory>

#include "worker/base/error.h"
#include "worker/base/text.h"

namespace worker {
namespace {

constexpr std::size_t kMaxCellBytes = std::size_t{1} << 20U;
// This is more than a spreadsheet has, so its trailing empty rows never reach the limit.
constexpr std::size_t kMaxEmptyRows = 2'000'000;
constexpr std::size_t kBufferGrowth = std::size_t{64} << 10U;

// The state of libcsv's callbacks. An exception must not unwind through C, so it is stored and rethrown.
struct RecordCollector {
  Record record{1};
  bool complete = false;
  std::exception_ptr failure;

  static void on_cell(void* data, std::size_t size, void* self) {
    auto& collector = *static_cast<RecordCollector*>(self);
    try {
      collector.record.cells.push_back(normalise_text({static_cast<const char*>(data), size}));
    } catch (...) {
      collector.failure = std::current_exception();
    }
  }

  static void on_row_end(int /*terminator*/, void* self) {
    static_cast<RecordCollector*>(self)->complete = true;
  }
};

// True for an empty row, or for the code fence around a table that was copied from Markdown.
bool is_blank_row(const Record& record) {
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

  RecordCollector collector;
  Record& record = collector.record;
  const auto feed = [&](std::string_view bytes) {
    if (csv_parse(&parser, bytes.data(), bytes.size(), RecordCollector::on_cell, RecordCollector::on_row_end,
                  &collector) != bytes.size()) {
      throw std::bad_alloc();
    }
    if (collector.failure) std::rethrow_exception(collector.failure);
  };

  std::size_t empty_rows = 0;
  // Feed one line at a time, so that at most one row ends in each iteration.
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    feed(line);
    feed("\n");
    if (record.cells.size() > kMaxColumns) {
      throw InputError("{}: row {} has more than the limit of {} columns", name, record.row, kMaxColumns);
    }
    if (collector.complete) {
      empty_rows = is_blank_row(record) ? empty_rows + 1 : 0;
      if (empty_rows > kMaxEmptyRows) {
        throw InputError("{} has more than the limit of {} consecutive empty rows. Delete them", name,
                         kMaxEmptyRows);
      }
      if (empty_rows == 0 && !consume(record)) return;
      collector.complete = false;
      record.cells.clear();
      ++record.row;
    } else if (text.empty() || csv_get_buffer_size(&parser) > kMaxCellBytes + kBufferGrowth) {
      throw InputError("{}: row {}, column {}: a quote (\") opens here and is not closed. Close or remove it",
                       name, record.row, record.cells.size() + 1);
    }
  }
}

}  // namespace worker
