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
#include "orchestrator/ports/host.h"

struct sqlite3;
namespace SQLite {
class Database;
class Exception;
class Statement;
}  // namespace SQLite

namespace sweep {

// An error from SQLite. Its message names the file and says what to do.
class DatabaseError : public EnvironmentError {
 public:
  DatabaseError(const fs::path& file, int code, const std::string& sqlite_message);

  bool is_busy() const;
  bool is_out_of_space() const;

 private:
  int code_;
};

// A view of a statement's current row.
class Row {
 public:
  explicit Row(const SQLite::Statement& statement) : statement_(statement) {}

  bool is_null(int column) const;
  std::int64_t integer(int column) const;
  double real(int column) const;  // NaN for NULL
  std::string text(int column) const;
  Value value(int column) const;
  std::vector<Value> values() const;
  Fields fields() const;

 private:
  const SQLite::Statement& statement_;
};

// One connection, for one thread at a time. Failures are DatabaseError.
class Database {
 public:
  enum class Access { kRead, kWrite, kCreate };
  using Arguments = std::vector<Value>;  // for ?1, ?2, ...; lists and maps are stored as JSON

  // Migrates an older file. Refuses, without changing it, another program's file or a newer release's.
  // `host` must outlive the connection.
  Database(const fs::path& file, Access access, const Host& host);
  ~Database();

  const fs::path& path() const { return path_; }
  const Host& host() const { return host_; }
  bool is_on_network() const { return is_on_network_; }

  // Statements are prepared once and kept.
  void execute(std::string_view sql, const Arguments& arguments = {});
  void each_row(std::string_view sql, const Arguments& arguments,
                const std::function<void(const Row&)>& visit);
  Value value(std::string_view sql, const Arguments& arguments = {});  // null when there is no row
  void execute_script(const std::string& sql);

  // A write transaction. It is rolled back if `body` throws.
  void transaction(const std::function<void()>& body);
  // A read transaction: `body` sees the data of one moment, while a running sweep goes on writing.
  void snapshot(const std::function<void()>& body);

  void set_lock_timeout(Seconds timeout);

  // Waits until earlier commits are on the disk. It throws if the file has been removed or renamed.
  void sync();
  // Copies the write-ahead log into the main file, except the part that an open reader prevents.
  void checkpoint();

  SQLite::Database& connection() { return *connection_; }
  sqlite3* handle();

 private:
  void connect(Access access);
  void choose_journal();

  const Host& host_;
  fs::path path_;
  bool is_on_network_;
  std::unique_ptr<SQLite::Database> connection_;
  std::map<std::string, std::unique_ptr<SQLite::Statement>, std::less<>> statements_;
};

}  // namespace sweep
