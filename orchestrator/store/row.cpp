#include "orchestrator/store/row.h"

#include <sqlite3.h>

#include <cmath>

namespace sweep {

bool Row::is_null(int column) const {
  return sqlite3_column_type(statement_, column) == SQLITE_NULL;
}

std::int64_t Row::integer(int column) const {
  return sqlite3_column_int64(statement_, column);
}

double Row::real(int column) const {
  return is_null(column) ? NAN : sqlite3_column_double(statement_, column);
}

std::string Row::text(int column) const {
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column));
  return bytes == nullptr
             ? ""
             : std::string(bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column)));
}

Value Row::value(int column) const {
  const int type = sqlite3_column_type(statement_, column);
  if (type == SQLITE_INTEGER) return integer(column);
  if (type == SQLITE_FLOAT) return real(column);
  return type == SQLITE_NULL ? Value() : Value(text(column));
}

std::vector<Value> Row::values() const {
  std::vector<Value> cells(static_cast<std::size_t>(sqlite3_column_count(statement_)));
  for (int column = 0; Value & cell : cells) cell = value(column++);
  return cells;
}

Fields Row::fields() const {
  Fields named;
  for (int column = 0; Value & cell : values())
    named.push_back({sqlite3_column_name(statement_, column++), std::move(cell)});
  return named;
}

}  // namespace sweep
