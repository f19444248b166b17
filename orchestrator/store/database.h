#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "orchestrator/base/error.h"
#include "orchestrator/base/file.h"
#include "orchestrator/base/units.h"
#include "orchestrator/model/value.h"

struct sqlite3;
struct sqlite3_stmt;
namespace SQLite {
class Database;
class Exception;
class Statement;
}  // namespace SQLite

namespace sweep {

// SQLite's failure, worded with the file and the mend.
class DatabaseError : public EnvironmentError {
 public:
  DatabaseError(const fs::path& file, int code, const std::string& complaint);

  bool is_busy() const;
  bool is_out_of_space() const;

 private:
  int code_;
};

// The current row of a statement that has columns. It moves on as the statement does.
class Row {
 public:
  Row(sqlite3* connection, const SQLite::Statement& statement);

  bool is_null(int column) const;
  std::int64_t integer(int column) const;
  double real(int column) const;  // NaN for NULL
  std::string text(int column) const;
  Value value(int column) const;
  std::vector<Value> values() const;
  Fields fields() const;

 private:
  sqlite3_stmt* statement_;
};

// One connection, for one thread at a time. Failures are DatabaseError.
class Database {
 public:
  enum class Access { kRead, kWrite, kCreate };
  using Arguments = std::vector<Value>;  // for ?1, ?2, ...; lists and maps are stored as JSON

  // Refuses a foreign or a newer file, untouched, and migrates an older one.
  Database(const fs::path& file, Access access);
  ~Database();

  const fs::path& path() const { return path_; }
  bool is_on_network() const { return is_on_network_; }

  // Statements are prepared once and kept.
  void execute(const std::string& sql, const Arguments& arguments = {});
  void each_row(const std::string& sql, const Arguments& arguments,
                const std::function<void(const Row&)>& visit);
  Value value(const std::string& sql, const Arguments& arguments = {});  // null when there is no row
  void execute_script(const std::string& sql);

  // All or nothing. `snapshot` reads one moment's data while a sweep goes on writing.
  void transaction(const std::function<void()>& body);
  void snapshot(const std::function<void()>& body);

  void set_patience_with_locks(Seconds patience);

  // Commits do not wait for the disk; this does. It also notices that the file is no longer there.
  void sync();

  SQLite::Database& connection() { return *connection_; }
  sqlite3* handle();

 private:
  void connect(Access access);
  void choose_journal();
  void atomically(const std::string& begin, const std::function<void()>& body);

  fs::path path_;
  bool is_on_network_;
  std::unique_ptr<SQLite::Database> connection_;
  std::map<std::string, std::unique_ptr<SQLite::Statement>> statements_;
};

}  // namespace sweep
