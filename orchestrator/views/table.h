#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "orchestrator/model/rows.h"

namespace sweep {

enum class Format { kTable, kJson, kCsv };

// Writes aligned columns, a JSON array of objects, or CSV. None holds all the rows in memory. It does not
// close `out`.
std::unique_ptr<RowSink> make_table_writer(Format format, std::FILE* out);

// Writes rows that all have the same fields.
void write_rows(const std::vector<Fields>& rows, Format format, std::FILE* out);

// Formats a value for people: control characters escaped, reals rounded to six digits, and "-" for null.
std::string display_text(const Value& value);

// Formats seconds to the millisecond, so that a column of them lines up.
Value display_seconds(const Value& seconds);

// Formats fields as "units=32 dropout=0.1".
std::string display_fields(const Fields& fields);

}  // namespace sweep
