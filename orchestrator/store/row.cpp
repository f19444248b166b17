#include "orchestrator/store/row.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <sqlite3.h>

#include <cmath>

namespace sweep {

bool Row::is_null(int column) const {
  return statement_.isColumnNull(column);
}

std::int64_t Row::integer(int column) const {
  return statement_.getColumn(column).getInt64();
}

double Row::real(int column) const {
  const SQLite::Column cell = statement_.getColumn(column);
  return cell.isNull() ? NAN : cell.getDouble();
}

std::string Row::text(int column) const {
  return statement_.getColumn(column).getString();
}

Value Row::value(int column) const {
  const SQLite::Column cell = statement_.getColumn(column);
  const int type = cell.getType();
  if (type == SQLITE_INTEGER) return cell.getInt64();
  if (type == SQLITE_FLOAT) return cell.getDouble();
  return type == SQLITE_NULL ? Value() : Value(cell.getString());
}

std::vector<Value> Row::values() const {
  std::vector<Value> cells(static_cast<std::size_t>(statement_.getColumnCount()));
  for (int column = 0; Value & cell : cells) cell = value(column++);
  return cells;
}

Fields Row::fields() const {
  Fields named;
  for (int column = 0; Value & cell : values())
    named.push_back({statement_.getColumnName(column++), std::move(cell)});
  return named;
}

}  // namespace sweep
