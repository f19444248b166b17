#pragma once

#include <SQLiteCpp/SQLiteCpp.h>

#include <set>

#include "orchestrator/store/row.h"

namespace sweep {

// A statement whose rows are read through SQLite's own handle. SQLiteCpp hides that, and its way of reading
// copies a shared pointer for each cell, which is a sixth of the time of a large scan.
class PreparedStatement : public SQLite::Statement {
 public:
  PreparedStatement(SQLite::Database& connection, const std::string& sql)
      : PreparedStatement(connection, sql, handles_of(connection)) {}

  Row row() const { return Row(handle_); }

 private:
  PreparedStatement(SQLite::Database& connection, const std::string& sql,
                    const std::set<sqlite3_stmt*>& earlier);
  static std::set<sqlite3_stmt*> handles_of(SQLite::Database& connection);

  sqlite3_stmt* handle_ = nullptr;
};

}  // namespace sweep
