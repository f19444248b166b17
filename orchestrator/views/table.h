#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "orchestrator/model/rows.h"

namespace sweep {

enum class Format { kTable, kJson, kCsv };

// Aligned columns, a JSON array of objects, or CSV. All three stream.
std::unique_ptr<RowSink> make_table_writer(Format format, std::FILE* out);

// Rows that all have the same fields.
void write_rows(const std::vector<Fields>& rows, Format format, std::FILE* out);

// For people: printable, with figures rounded to six digits, and "-" for nothing.
std::string display_text(const Value& value);

// To the millisecond, so that a column of them lines up.
Value display_seconds(const Value& seconds);

// "units=32 dropout=0.1".
std::string display_fields(const Fields& fields);

}  // namespace sweep
