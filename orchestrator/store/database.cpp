#include "orchestrator/store/database.h"

#include <SQLiteCpp/Backup.h>
#include <SQLiteCpp/SQLiteCpp.h>
#include <SQLiteCpp/Transaction.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include "orchestrator/base/quote.h"
#include "orchestrator/store/files.h"
#include "orchestrator/store/migrations.h"
#include "orchestrator/store/prepared_statement.h"
#include "orchestrator/store/side_files.h"

namespace sweep {
namespace {

constexpr Seconds kDefaultLockTimeout = 60;

// The state of one checkpoint's wait for other connections.
struct CheckpointWait {
  sqlite3* connection;
  Seconds deadline;
};

// When it gives up waiting, SQLite copies the pages that no reader needs and skips the others. The main file
// alone would then be corrupt. An interrupt stops it before the first page.
int wait_or_interrupt(void* data, int) {
  const auto& [connection, deadline] = *static_cast<const CheckpointWait*>(data);
  if (monotonic_seconds() >= deadline) {
    sqlite3_interrupt(connection);
    return 0;
  }
  sqlite3_sleep(1);
  return 1;
}

void copy_pages(SQLite::Database& from, SQLite::Database& to) {
  const int result = SQLite::Backup(to, from).executeStep();
  if (result != SQLITE_DONE) throw SQLite::Exception(sqlite3_errstr(result), result);
}

void bind(SQLite::Statement& statement, int index, const Value& value) {
  switch (value.kind()) {
    case Value::Kind::kNull:
      return statement.bind(index);
    case Value::Kind::kBoolean:
      return statement.bind(index, value.real() != 0 ? 1 : 0);
    case Value::Kind::kInteger:
      return statement.bind(index, value.integer().value());
    case Value::Kind::kReal:
      return statement.bind(index, value.real());
    case Value::Kind::kText:
      return statement.bind(index, value.argument());
    default:
      return statement.bind(index, value.json());
  }
}

template <typename Action>
void translating_errors(const fs::path& file, Action action) {
  try {
    action();
  } catch (const SQLite::Exception& error) {
    throw DatabaseError(file, error.getErrorCode(), error.what());
  }
}

}  // namespace

Database::Database(const fs::path& file, Access access, const Host& host, const WarningHandler& warn)
    : host_(host),
      path_(resolve_database_path(file)),
      is_on_network_(host.is_on_network(path_.parent_path())) {
  if (const fs::path rescued = first_rescue_path(path_); fs::exists(rescued)) {
    warn(
        fmt::format("{0} holds the results of a run whose database was removed or replaced. To go on with "
                    "those: mv {0} {1}. "
                    "Otherwise remove or rename it",
                    shell_word(fs::proximate(rescued).string()), shell_word(file.string())));
  }
  // Opening an empty file would make SQLite delete the log beside it.
  if (access != Access::kCreate && (!fs::exists(path_) || has_orphaned_log(path_))) {
    throw UsageError(fmt::format(
        "there is no database {}; start a sweep with `sweep run FILE`, or name the file with --db",
        file.string()));
  }
  if (access == Access::kCreate) make_folders(path_.parent_path());
  if (is_database_writable(path_)) check_side_files(access == Access::kCreate, warn);
  if (access == Access::kWrite || access == Access::kCreate) {
    open_for_writing(access == Access::kCreate);
    return;
  }
  open_for_reading();
  if (stored_schema_version(*this, false) < latest_schema_version() && access != Access::kCopy) {
    try {
      migrate(*this);
    } catch (const DatabaseError& error) {
      if (!error.is_unwritable()) throw;
      switch_to_temporary_copy();
      migrate(*this);
    }
  }
  execute("PRAGMA query_only = ON");
}

Database::Database(const Host& host) : host_(host), path_("a temporary database"), is_temporary_(true) {
  connect("", SQLite::OPEN_READWRITE);
  migrate(*this);
}

Database::~Database() {
  constexpr Seconds kTimeout = 0.1;
  try {
    if (is_writer_) checkpoint(kTimeout, true);
  } catch (const std::exception&) {
    return;  // the log stays beside the file, and loses nothing
  }
}

void Database::connect(const std::string& uri, int flags) {
  // SQLite's memory statistics take a lock at every allocation. They can be switched off only before its
  // first use.
  [[maybe_unused]] static const int kConfigured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);

  statements_.clear();
  connection_.reset();
  translating_errors(path_, [&] {
    connection_ = std::make_unique<SQLite::Database>(uri, flags | SQLite::OPEN_URI | SQLite::OPEN_NOMUTEX);
  });
  set_lock_timeout(kDefaultLockTimeout);
  // Automatic checkpoints may copy only a part of the log.
  sqlite3_wal_autocheckpoint(handle(), 0);
}

void Database::check_side_files(bool creates, const WarningHandler& warn) const {
  repair_side_file_permissions(path_);
  if (const auto log = creates ? set_orphaned_log_aside(path_) : std::nullopt) {
    warn(
        fmt::format("a new database is started, but the old one left a log that may hold its last results. "
                    "It is kept as {0}. If "
                    "you moved the old one to MOVED, then before you use that, run: mv {0} MOVED{1}",
                    shell_word(fs::proximate(*log).string()),
                    log->stem().string().substr(path_.filename().string().size())));
  }
  if (const auto log = set_foreign_log_aside(path_)) {
    warn(fmt::format(
        "the log beside {} was left by another copy of it, and would have damaged it. It is kept as {}",
        path_.filename().string(), fs::proximate(*log).string()));
  }
}

void Database::open_for_writing(bool creates) {
  // Checked first, because SQLite would create side files with the same wrong permissions.
  if (!is_database_writable(path_)) throw DatabaseError(path_, SQLITE_READONLY, "no write permission");
  connect(sqlite_uri(path_), SQLite::OPEN_READWRITE | (creates ? SQLite::OPEN_CREATE : 0));

  const int version = stored_schema_version(*this, creates);
  // This lets `delete` shrink the file in place. It must be chosen before anything is written.
  if (version == 0) execute_script("PRAGMA auto_vacuum = INCREMENTAL");
  choose_journal();
  if (version < latest_schema_version()) migrate(*this);
  stamp_.note_open(*this);
  is_writer_ = true;
}

void Database::open_for_reading() {
  // Side files that we created for another user's database would lock that user out.
  if (!is_database_writable(path_) && !has_side_files(path_) && is_in_wal_mode(path_))
    return open_without_side_files();
  try {
    // A reader asks for write access too, so that the last connection to close can merge the log.
    connect(sqlite_uri(path_), SQLite::OPEN_READWRITE);
    execute("PRAGMA schema_version");
  } catch (const DatabaseError& error) {
    if (!error.is_unwritable() || !is_in_wal_mode(path_)) throw;
    return open_without_side_files();
  }
  if (is_disk_full(path_.parent_path())) execute("PRAGMA temp_store = MEMORY");
}

// This takes no locks. That is safe enough, because a running writer would have created the side files.
void Database::open_without_side_files() {
  connect(sqlite_uri(path_) + (has_unmerged_log(path_) ? "?vfs=unix-none" : "?immutable=1"),
          SQLite::OPEN_READONLY);
  sqlite3_db_config(handle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  // In exclusive mode the log's index is kept in memory, and not in the -shm file.
  execute("PRAGMA locking_mode = EXCLUSIVE");
  if (is_disk_full(path_.parent_path())) execute("PRAGMA temp_store = MEMORY");
}

void Database::switch_to_temporary_copy() {
  translating_errors(path_, [&] {
    auto copy = std::make_unique<SQLite::Database>(is_disk_full(path_.parent_path()) ? ":memory:" : "",
                                                   SQLite::OPEN_READWRITE);
    copy_pages(*connection_, *copy);
    statements_.clear();
    connection_ = std::move(copy);
  });
  is_temporary_ = true;
}

void Database::choose_journal() {
  // WAL shares memory between clients, which hosts cannot do. Without it, only full syncs survive a power
  // cut.
  const std::string wanted = is_on_network_ ? "delete" : "wal";
  const Seconds deadline = monotonic_seconds() + kDefaultLockTimeout;
  std::string mode;
  while (mode.empty()) {
    try {
      mode = value("PRAGMA journal_mode = " + wanted).argument();
    } catch (const DatabaseError& error) {
      // This pragma does not wait for locks by itself, and two new sweeps may start together.
      if (!error.is_busy() || monotonic_seconds() > deadline) throw;
      sqlite3_sleep(10);
    }
  }
  execute(mode == "wal" ? "PRAGMA synchronous = NORMAL" : "PRAGMA synchronous = FULL");
}

void Database::each_row(std::string_view sql, const Arguments& arguments,
                        const std::function<void(const Row&)>& visit) {
  run_statement(
      sql,
      [&](SQLite::Statement& statement) {
        for (int index = 0; const Value& argument : arguments) bind(statement, ++index, argument);
      },
      visit);
}

void Database::execute_bound(std::string_view sql, const std::function<void(SQLite::Statement&)>& bind) {
  run_statement(sql, bind, [](const Row&) {});
}

void Database::run_statement(std::string_view sql,
                             const std::function<void(SQLite::Statement&)>& bind_arguments,
                             const std::function<void(const Row&)>& visit) {
  translating_errors(path_, [&] {
    auto cached = statements_.find(sql);
    if (cached == statements_.end())
      cached =
          statements_.emplace(sql, std::make_unique<PreparedStatement>(*connection_, std::string(sql))).first;
    const std::unique_ptr<PreparedStatement>& statement = cached->second;
    const std::unique_ptr<SQLite::Statement, void (*)(SQLite::Statement*)> rewind(
        statement.get(), [](auto* s) { s->tryReset(); });
    bind_arguments(*statement);
    while (statement->executeStep()) visit(statement->row());
  });
}

void Database::execute(std::string_view sql, const Arguments& arguments) {
  each_row(sql, arguments, [](const Row&) {});
}

Value Database::value(std::string_view sql, const Arguments& arguments) {
  Value result;
  each_row(sql, arguments, [&](const Row& row) { result = row.value(0); });
  return result;
}

void Database::execute_script(const std::string& sql) {
  translating_errors(path_, [&] { connection_->exec(sql); });
}

void Database::transaction(const std::function<void()>& body) {
  translating_errors(path_, [&] {
    SQLite::Transaction transaction(*connection_, SQLite::TransactionBehavior::IMMEDIATE);
    body();
    if (is_writer_) stamp_.stamp_if_first(*this);
    transaction.commit();
    if (is_writer_) stamp_.note_commit();
  });
}

void Database::snapshot(const std::function<void()>& body) {
  translating_errors(path_, [&] {
    SQLite::Transaction transaction(*connection_);
    body();
    transaction.commit();
  });
}

void Database::set_lock_timeout(Seconds timeout) {
  lock_timeout_ = timeout;
  connection_->setBusyTimeout(static_cast<int>(timeout * 1000));
}

bool Database::has_moved() {
  int has_moved = 0;
  sqlite3_file_control(handle(), "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
  return has_moved != 0;
}

void Database::sync() {
  sqlite3_file* journal = nullptr;
  sqlite3_file_control(handle(), "main", SQLITE_FCNTL_JOURNAL_POINTER, static_cast<void*>(&journal));
  if (journal == nullptr || journal->pMethods == nullptr) return;
  const int result = journal->pMethods->xSync(journal, SQLITE_SYNC_NORMAL);
  if (result != SQLITE_OK) throw DatabaseError(path_, result & 0xFF, sqlite3_errstr(result));
}

bool Database::checkpoint(Seconds timeout, bool truncates) {
  CheckpointWait wait{handle(), monotonic_seconds() + timeout};
  const Seconds usual_timeout = lock_timeout_;
  set_lock_timeout(timeout);
  stamp_.seal(*this);

  sqlite3_busy_handler(handle(), wait_or_interrupt, &wait);
  int logged = -1;
  int copied = -1;
  int result = SQLITE_OK;
  // SQLite does not wait by itself for another connection's checkpoint.
  do {
    result = sqlite3_wal_checkpoint_v2(
        handle(), "main", truncates ? SQLITE_CHECKPOINT_TRUNCATE : SQLITE_CHECKPOINT_FULL, &logged, &copied);
  } while (result == SQLITE_BUSY && logged < 0 && monotonic_seconds() < wait.deadline &&
           sqlite3_sleep(1) >= 0);
  set_lock_timeout(usual_timeout);

  if (result != SQLITE_OK && result != SQLITE_BUSY && result != SQLITE_INTERRUPT)
    throw DatabaseError(path_, result, sqlite3_errstr(result));
  const bool is_merged = result == SQLITE_OK || (logged >= 0 && copied == logged);
  if (is_merged) stamp_.note_merge();
  return is_merged;
}

void Database::copy_to(const fs::path& file) {
  translating_errors(file, [&] {
    SQLite::Database copy(sqlite_uri(file), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE | SQLite::OPEN_URI);
    copy_pages(*connection_, copy);
    copy.exec("PRAGMA schema_version; PRAGMA journal_mode = DELETE");
  });
}

sqlite3* Database::handle() {
  return connection_->getHandle();
}

}  // namespace sweep
