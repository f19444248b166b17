#include "orchestrator/store/database_error.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include "orchestrator/base/quote.h"

namespace sweep {
namespace {

std::string explain(const fs::path& file, int code, const std::string& sqlite_message) {
  const std::string name = file.string();
  switch (code) {
    case SQLITE_NOTADB:
      return fmt::format("{} is not a database; name another file with --db", name);
    case SQLITE_CORRUPT:
      return fmt::format(
          "{0} is damaged or cut short ({1}). Replace it with a backup. `sqlite3 {2} .dump` prints what can "
          "still be "
          "read, as SQL; where sqlite3 supports it, .recover finds more",
          name, sqlite_message, shell_word(name));
    case SQLITE_BUSY:
      return fmt::format("another program keeps {} locked; end its transaction, then try again", name);
    case SQLITE_FULL:
      return fmt::format("cannot write {}: the disk is full", name);
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN:
      if (code == SQLITE_CANTOPEN && is_disk_full(file.parent_path())) return explain(file, SQLITE_FULL, "");
      return fmt::format(
          "cannot use {} ({}); the file, its folder and any -wal and -shm files beside it must be writable, "
          "or name another with --db",
          name, sqlite_message);
    default:
      return fmt::format("cannot use {}: {}{}", name, sqlite_message,
                         is_disk_full(file.parent_path()) ? "; the disk is full" : "");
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

bool DatabaseError::is_unwritable() const {
  return is_out_of_space() || code_ == SQLITE_READONLY || code_ == SQLITE_CANTOPEN;
}

}  // namespace sweep
