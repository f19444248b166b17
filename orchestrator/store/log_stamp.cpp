#include "orchestrator/store/log_stamp.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <sqlite3.h>

#include "orchestrator/store/database.h"
#include "orchestrator/store/files.h"
#include "orchestrator/store/side_files.h"

namespace sweep {
namespace {

struct StampRow {
  std::int64_t merged = 0;
  std::int64_t latest = 0;
};

// Zeros for a database from before the counter. Throws SQLite::Exception.
StampRow read_stamp(SQLite::Database& connection) {
  if (!connection.tableExists("log_stamp")) return {};
  SQLite::Statement query(connection, "SELECT merged, latest FROM log_stamp");
  return query.executeStep() ? StampRow{query.getColumn(0).getInt64(), query.getColumn(1).getInt64()}
                             : StampRow();
}

bool fits_log(const fs::path& database, SQLite::Database& with_log) {
  std::optional<StampRow> logged;
  try {
    logged = read_stamp(with_log);
  } catch (const SQLite::Exception& error) {
    if (error.getErrorCode() != SQLITE_CORRUPT) throw;
  }
  SQLite::Database alone(sqlite_uri(database) + "?immutable=1", SQLite::OPEN_READONLY | SQLite::OPEN_URI);
  const std::int64_t own = read_stamp(alone).latest;
  // A file that was being merged may need its log, and is then not sound by itself.
  return (logged && logged->merged <= own && own <= logged->latest) ||
         alone.execAndGet("PRAGMA quick_check(1)").getString() != "ok";
}

}  // namespace

void LogStamp::note_open(Database& database) {
  const std::int64_t latest = database.value("SELECT latest FROM log_stamp").integer().value_or(0);
  if (!has_unmerged_log(database.path())) sealed_ = merged_ = latest;
}

void LogStamp::stamp_if_first(Database& database) const {
  if (state_ == State::kMerged && !database.is_on_network())
    database.execute("UPDATE log_stamp SET merged = max(merged, ?1), latest = latest + 1", {merged_});
}

void LogStamp::seal(Database& database) {
  if (state_ != State::kStamped || database.is_on_network()) return;
  try {
    database.execute("UPDATE log_stamp SET latest = latest + 1");
    sealed_ = database.value("SELECT latest FROM log_stamp").integer().value_or(0);
    state_ = State::kSealed;
  } catch (const DatabaseError& error) {
    if (!error.is_busy() && !error.is_unwritable()) throw;
  }
}

void LogStamp::note_merge() {
  merged_ = sealed_;
  state_ = State::kMerged;
}

std::optional<fs::path> set_foreign_log_aside(const fs::path& database) try {
  if (!has_unmerged_log(database)) return std::nullopt;
  SQLite::Database with_log(sqlite_uri(database), SQLite::OPEN_READWRITE | SQLite::OPEN_URI);
  sqlite3_db_config(with_log.getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  // The first read now fails if another connection is open, and otherwise keeps new ones out.
  with_log.exec("PRAGMA locking_mode = EXCLUSIVE");
  if (fits_log(database, with_log)) return std::nullopt;
  return set_log_aside(database);
} catch (const SQLite::Exception&) {
  return std::nullopt;
}

}  // namespace sweep
