#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "orchestrator/model/rows.h"

namespace sweep {

enum class Format { kTable, kJson, kCsv, kMarkdown, kLatex };

// Whether it shows rounded figures and chosen columns. The others are for programs, and hold everything.
inline bool is_for_people(Format format) {
  return format != Format::kJson && format != Format::kCsv;
}

// Whether it is one table, with no room for text or nested data.
inline bool is_only_rows(Format format) {
  return format != Format::kJson && format != Format::kTable;
}

// Which columns to drop, by title, when a terminal is too narrow. Otherwise the rightmost go first.
struct ColumnPriorities {
  std::vector<std::string> expendable;  // dropped first, in this order
  std::vector<std::string> essential;   // dropped last
};

// No writer holds all the rows in memory, and none closes `out`.
std::unique_ptr<RowSink> make_table_writer(Format format, std::FILE* out, ColumnPriorities priorities = {});

// Writes rows that all have the same fields.
void write_rows(const std::vector<Fields>& rows, Format format, std::FILE* out,
                ColumnPriorities priorities = {});

inline constexpr std::string_view kPlusMinus = " \u00B1 ";

// "0.912 ± 0.034". The spread has two digits, and the mean ends at the same place.
std::string display_with_spread(double mean, double spread);

// Formats a value for people: control characters escaped, reals rounded to six digits, and "-" for null.
std::string display_text(const Value& value);

// Formats seconds to the millisecond, so that a column of them lines up.
Value display_seconds(const Value& seconds);

// Formats fields as "units=32 dropout=0.1".
std::string display_fields(const Fields& fields);

}  // namespace sweep
