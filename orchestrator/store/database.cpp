#include "orchestrator/store/database.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <SQLiteCpp/Transaction.h>
#include <fmt/format.h>
#include <sqlite3.h>
#include <unistd.h>

#include <cmath>

#include "orchestrator/base/quote.h"
#include "orchestrator/store/files.h"
#include "orchestrator/store/migrations.h"

namespace sweep {
namespace {

constexpr Seconds kDefaultLockTimeout = 60;

std::string explain(const fs::path& file, int code, const std::string& sqlite_message) {
  const std::string name = file.string();
  switch (code) {
    case SQLITE_NOTADB:
      return fmt::format("{} is not a database; name another file with --db", name);
    case SQLITE_CORRUPT:
      return fmt::format(
          "{} is damaged or cut short ({}). Restore it from a copy, or save what is left with: sqlite3 {} "
          ".recover",
          name, sqlite_message, shell_word(name));
    case SQLITE_BUSY:
      return fmt::format("another program keeps {} locked; end its transaction, then try again", name);
    case SQLITE_FULL:
      return fmt::format("cannot write {}: the disk is full", name);
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN:
      return fmt::format(
          "cannot use {} ({}); the file and its folder must be writable, or name another with --db", name,
          sqlite_message);
    default:
      return fmt::format("cannot use {}: {}{}", name, sqlite_message,
                         is_disk_full(file.parent_path()) ? "; the disk is full" : "");
  }
}

std::string file_uri(const fs::path& file) {
  std::string uri = "file:";
  for (const char c : file.string())
    uri += c == '%' || c == '?' || c == '#' ? fmt::format("%{:02X}", c) : std::string(1, c);
  return uri;
}

bool header_says_wal(const fs::path& file) {
  constexpr std::size_t kWriteVersion = 18;
  const std::string header = try_read_file(file, kWriteVersion + 1).value_or("");
  return header.size() > kWriteVersion && header[kWriteVersion] == 2;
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

DatabaseError::DatabaseError(const fs::path& file, int code, const std::string& sqlite_message)
    : EnvironmentError(explain(file, code, sqlite_message)), code_(code) {}

bool DatabaseError::is_busy() const {
  return code_ == SQLITE_BUSY;
}

// An exceeded quota reaches SQLite as an I/O error.
bool DatabaseError::is_out_of_space() const {
  return code_ == SQLITE_FULL || code_ == SQLITE_IOERR;
}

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

Database::Database(const fs::path& file, Access access, const Host& host)
    : host_(host),
      path_(resolve_database_path(file)),
      is_on_network_(host.is_on_network(path_.parent_path())) {
  if (access != Access::kCreate && !fs::exists(path_)) {
    throw UsageError(fmt::format(
        "there is no database {}; start a sweep with `sweep run FILE`, or name the file with --db",
        file.string()));
  }
  if (access == Access::kCreate) make_folders(path_.parent_path());
  translating_errors(path_, [&] { connect(access); });
  const bool is_up_to_date = check_schema(*this, access == Access::kCreate);
  if (access != Access::kRead) choose_journal();
  if (!is_up_to_date) migrate(*this);
  if (access == Access::kRead) execute("PRAGMA query_only = ON");
}

Database::~Database() = default;

void Database::connect(Access access) {
  // SQLite's memory statistics take a lock at every allocation. They can be switched off only before its
  // first use.
  [[maybe_unused]] static const int kConfigured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);

  // Readers ask for write access too, so that the last connection to close can merge the write-ahead log into
  // the file.
  int flags =
      SQLite::OPEN_READWRITE | SQLite::OPEN_URI | (access == Access::kCreate ? SQLite::OPEN_CREATE : 0);
  std::string uri = file_uri(path_);
  const bool is_writable =
      ::access(path_.parent_path().c_str(), W_OK) == 0 && ::access(path_.c_str(), W_OK) == 0;
  if (access == Access::kRead && !is_writable && !fs::exists(path_.string() + "-wal") &&
      header_says_wal(path_)) {
    // Reading in WAL mode needs two side files. We cannot create them here, or the file's owner could not
    // write to ours.
    uri += "?immutable=1";
    flags = SQLite::OPEN_READONLY | SQLite::OPEN_URI;
  }
  connection_ = std::make_unique<SQLite::Database>(uri, flags | SQLite::OPEN_NOMUTEX);
  set_lock_timeout(kDefaultLockTimeout);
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
  translating_errors(path_, [&] {
    auto cached = statements_.find(sql);
    if (cached == statements_.end())
      cached =
          statements_.emplace(sql, std::make_unique<SQLite::Statement>(*connection_, std::string(sql))).first;
    const std::unique_ptr<SQLite::Statement>& statement = cached->second;
    const std::unique_ptr<SQLite::Statement, void (*)(SQLite::Statement*)> rewind(
        statement.get(), [](auto* s) { s->tryReset(); });
    for (int index = 0; const Value& argument : arguments) bind(*statement, ++index, argument);
    while (statement->executeStep()) visit(Row(*statement));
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
    transaction.commit();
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
  connection_->setBusyTimeout(static_cast<int>(timeout * 1000));
}

void Database::sync() {
  int has_moved = 0;
  sqlite3_file_control(handle(), "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
  if (has_moved != 0) throw DatabaseError(path_, SQLITE_IOERR, "it was removed or renamed while in use");
  sqlite3_file* journal = nullptr;
  sqlite3_file_control(handle(), "main", SQLITE_FCNTL_JOURNAL_POINTER, &journal);
  if (journal == nullptr || journal->pMethods == nullptr) return;
  const int result = journal->pMethods->xSync(journal, SQLITE_SYNC_NORMAL);
  if (result != SQLITE_OK) throw DatabaseError(path_, result & 0xFF, sqlite3_errstr(result));
}

void Database::checkpoint() {
  execute("PRAGMA wal_checkpoint(PASSIVE)");
}

sqlite3* Database::handle() {
  return connection_->getHandle();
}

}  // namespace sweep
