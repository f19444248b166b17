#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "orchestrator/base/file.h"
#include "orchestrator/base/units.h"
#include "orchestrator/model/value.h"
#include "orchestrator/ports/host.h"
#include "orchestrator/store/database_error.h"
#include "orchestrator/store/log_stamp.h"
#include "orchestrator/store/row.h"

struct sqlite3;
namespace SQLite {
class Database;
class Statement;
}  // namespace SQLite

namespace sweep {

class PreparedStatement;

// One connection, for one thread at a time. Failures are DatabaseError.
class Database {
 public:
  enum class Access {
    kRead,  // works without write permission, and on a full disk
    kCopy,  // the same, but an older file is not migrated, so it is good only for `copy_to`
    kWrite,
    kCreate,
  };
  using WarningHandler = std::function<void(const std::string&)>;
  using Arguments = std::vector<Value>;  // for ?1, ?2, ...; lists and maps are stored as JSON

  // Migrates an older file. Refuses, without changing it, another program's file or a newer release's.
  // `host` must outlive the connection.
  Database(
      const fs::path& file, Access access, const Host& host,
      const WarningHandler& warn = [](const std::string&) {});
  // An empty, temporary database. SQLite moves it from memory to a hidden file if it grows large.
  explicit Database(const Host& host);
  // A writer tries to merge the write-ahead log into the file, even if other programs have it open.
  ~Database();

  const fs::path& path() const { return path_; }
  const Host& host() const { return host_; }
  bool is_on_network() const { return is_on_network_; }
  // Whether a second connection to `path()` can read the same data at little cost, without blocking a writer.
  bool allows_parallel_reads() const { return !is_on_network_ && !is_temporary_; }
  // Whether `path()` no longer names the open file.
  bool has_moved();

  // Statements are prepared once and kept.
  void execute(std::string_view sql, const Arguments& arguments = {});
  void each_row(std::string_view sql, const Arguments& arguments,
                const std::function<void(const Row&)>& visit);
  Value value(std::string_view sql, const Arguments& arguments = {});  // null when there is no row
  // Like `execute`, but `bind` sets the arguments itself. That is quicker than making a `Value` of each.
  void execute_bound(std::string_view sql, const std::function<void(SQLite::Statement&)>& bind);
  void execute_script(const std::string& sql);

  // A write transaction. It is rolled back if `body` throws.
  void transaction(const std::function<void()>& body);
  // A read transaction: `body` sees the data of one moment, while a running sweep goes on writing.
  void snapshot(const std::function<void()>& body);

  void set_lock_timeout(Seconds timeout);

  // Waits until earlier commits are on the disk.
  void sync();

  // Copies the whole write-ahead log into the main file, and with `truncates` then tries to empty it. If
  // another connection is still in the way after `timeout`, it copies nothing, and returns false.
  bool checkpoint(Seconds timeout, bool truncates);

  // Writes the data of one moment to a new file, which needs no log beside it.
  void copy_to(const fs::path& file);

  SQLite::Database& connection() { return *connection_; }
  sqlite3* handle();

 private:
  void run_statement(std::string_view sql, const std::function<void(SQLite::Statement&)>& bind_arguments,
                     const std::function<void(const Row&)>& visit);
  void connect(const std::string& uri, int flags);
  void open_for_reading();
  void open_for_writing(bool creates);
  void check_side_files(bool creates, const WarningHandler& warn) const;
  void open_without_side_files();
  void switch_to_temporary_copy();
  void choose_journal();

  const Host& host_;
  fs::path path_;
  bool is_on_network_ = false;
  bool is_temporary_ = false;
  bool is_writer_ = false;
  Seconds lock_timeout_ = 0;
  LogStamp stamp_;
  std::unique_ptr<SQLite::Database> connection_;
  std::map<std::string, std::unique_ptr<PreparedStatement>, std::less<>> statements_;
};

}  // namespace sweep
