#include "orchestrator/store/database.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/format.h>
#include <sqlite3.h>
#include <unistd.h>

#include <cmath>

#include "orchestrator/base/quote.h"
#include "orchestrator/store/file_system.h"
#include "orchestrator/store/migrations.h"

namespace sweep {
namespace {

constexpr Seconds kUsualPatience = 60;

std::string explain(const fs::path& file, int code, const std::string& complaint) {
  const std::string name = file.string();
  switch (code) {
    case SQLITE_NOTADB:
      return fmt::format("{} is not a database; name another file with --db", name);
    case SQLITE_CORRUPT:
      return fmt::format(
          "{} is damaged or cut short ({}). Restore it from a copy, or save what is left with: sqlite3 {} "
          ".recover",
          name, complaint, shell_word(name));
    case SQLITE_BUSY:
      return fmt::format("another program keeps {} locked; end its transaction, then try again", name);
    case SQLITE_FULL:
      return fmt::format("cannot write {}: the disk is full", name);
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN:
      return fmt::format(
          "cannot use {} ({}); the file and its folder must be writable, or name another with --db", name,
          complaint);
    default:
      return fmt::format("cannot use {}: {}{}", name, complaint,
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

DatabaseError::DatabaseError(const fs::path& file, int code, const std::string& complaint)
    : EnvironmentError(explain(file, code, complaint)), code_(code) {}

bool DatabaseError::is_busy() const {
  return code_ == SQLITE_BUSY;
}

// An exceeded quota reaches SQLite as an I/O error.
bool DatabaseError::is_out_of_space() const {
  return code_ == SQLITE_FULL || code_ == SQLITE_IOERR;
}

// SQLiteCpp counts a reference for each cell, which is a sixth of the time of reading a large sweep, and
// hides the handle. A column's name lies in its statement's own memory, and so finds it.
Row::Row(sqlite3* connection, const SQLite::Statement& statement)
    : statement_(sqlite3_next_stmt(connection, nullptr)) {
  while (sqlite3_column_name(statement_, 0) != statement.getColumnName(0))
    statement_ = sqlite3_next_stmt(connection, statement_);
}

bool Row::is_null(int column) const {
  return sqlite3_column_type(statement_, column) == SQLITE_NULL;
}

std::int64_t Row::integer(int column) const {
  return sqlite3_column_int64(statement_, column);
}

double Row::real(int column) const {
  sqlite3_value* cell = sqlite3_column_value(statement_, column);
  return sqlite3_value_type(cell) == SQLITE_NULL ? NAN : sqlite3_value_double(cell);
}

std::string Row::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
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

Database::Database(const fs::path& file, Access access)
    : path_(resolve_database_path(file)), is_on_network_(is_on_network_file_system(path_.parent_path())) {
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
  // Readers ask for write access too: only then does the last one to leave fold the write-ahead log back in.
  int flags =
      SQLite::OPEN_READWRITE | SQLite::OPEN_URI | (access == Access::kCreate ? SQLite::OPEN_CREATE : 0);
  std::string uri = file_uri(path_);
  const bool is_writable =
      ::access(path_.parent_path().c_str(), W_OK) == 0 && ::access(path_.c_str(), W_OK) == 0;
  if (access == Access::kRead && !is_writable && !fs::exists(path_.string() + "-wal") &&
      header_says_wal(path_)) {
    // Reading in WAL mode needs two side files. We cannot make them here, or must not own them.
    uri += "?immutable=1";
    flags = SQLite::OPEN_READONLY | SQLite::OPEN_URI;
  }
  connection_ = std::make_unique<SQLite::Database>(uri, flags | SQLite::OPEN_NOMUTEX);
  set_patience_with_locks(kUsualPatience);
}

void Database::choose_journal() {
  // WAL shares memory between clients, which hosts cannot do. Without it, only full syncs survive a power
  // cut.
  const std::string wanted = is_on_network_ ? "delete" : "wal";
  const Seconds deadline = monotonic_seconds() + kUsualPatience;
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

void Database::each_row(const std::string& sql, const Arguments& arguments,
                        const std::function<void(const Row&)>& visit) {
  translating_errors(path_, [&] {
    std::unique_ptr<SQLite::Statement>& statement = statements_[sql];
    if (!statement) statement = std::make_unique<SQLite::Statement>(*connection_, sql);
    const std::unique_ptr<SQLite::Statement, void (*)(SQLite::Statement*)> rewind(
        statement.get(), [](auto* s) { s->tryReset(); });
    for (int index = 0; const Value& argument : arguments) bind(*statement, ++index, argument);
    if (!statement->executeStep()) return;
    for (const Row row(handle(), *statement); statement->hasRow(); statement->executeStep()) visit(row);
  });
}

void Database::execute(const std::string& sql, const Arguments& arguments) {
  each_row(sql, arguments, [](const Row&) {});
}

Value Database::value(const std::string& sql, const Arguments& arguments) {
  Value result;
  each_row(sql, arguments, [&](const Row& row) { result = row.value(0); });
  return result;
}

void Database::execute_script(const std::string& sql) {
  translating_errors(path_, [&] { connection_->exec(sql); });
}

void Database::transaction(const std::function<void()>& body) {
  atomically("BEGIN IMMEDIATE", body);
}

void Database::snapshot(const std::function<void()>& body) {
  atomically("BEGIN", body);
}

void Database::atomically(const std::string& begin, const std::function<void()>& body) {
  execute(begin);
  try {
    body();
    execute("COMMIT");
  } catch (...) {
    connection_->tryExec("ROLLBACK");
    throw;
  }
}

void Database::set_patience_with_locks(Seconds patience) {
  connection_->setBusyTimeout(static_cast<int>(patience * 1000));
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

sqlite3* Database::handle() {
  return connection_->getHandle();
}

}  // namespace sweep
