#include "orchestrator/store/prepared_statement.h"

#include <sqlite3.h>

namespace sweep {

PreparedStatement::PreparedStatement(SQLite::Database& connection, const std::string& sql,
                                     const std::set<sqlite3_stmt*>& earlier)
    : SQLite::Statement(connection, sql) {
  for (sqlite3_stmt* each : handles_of(connection)) {
    if (!earlier.contains(each)) handle_ = each;
  }
}

std::set<sqlite3_stmt*> PreparedStatement::handles_of(SQLite::Database& connection) {
  std::set<sqlite3_stmt*> handles;
  for (sqlite3_stmt* each = nullptr; (each = sqlite3_next_stmt(connection.getHandle(), each)) != nullptr;)
    handles.insert(each);
  return handles;
}

}  // namespace sweep
