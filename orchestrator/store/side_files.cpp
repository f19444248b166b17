#include "orchestrator/store/side_files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "orchestrator/store/files.h"

namespace sweep {
namespace {

fs::path side_file(const fs::path& database, const char* suffix) {
  return database.string() + suffix;
}

bool has_data(const fs::path& file) {
  std::error_code error;
  return fs::file_size(file, error) > 0 && !error;
}

}  // namespace

bool is_database_writable(const fs::path& database) {
  return ::access(database.parent_path().c_str(), W_OK) == 0 &&
         (::access(database.c_str(), W_OK) == 0 || errno == ENOENT);
}

bool is_in_wal_mode(const fs::path& database) {
  constexpr std::size_t kWriteVersion = 18;
  const std::string header = try_read_file(database, kWriteVersion + 1).value_or("");
  return header.size() > kWriteVersion && header[kWriteVersion] == 2;
}

bool has_side_files(const fs::path& database) {
  return fs::exists(side_file(database, "-wal")) && fs::exists(side_file(database, "-shm"));
}

bool has_unmerged_log(const fs::path& database) {
  return has_data(side_file(database, "-wal"));
}

// A log is created after its database has data, so the log is checked first. A journal beside an empty file
// is not counted: the first transaction leaves that.
bool has_orphaned_log(const fs::path& database) {
  return (has_unmerged_log(database) && !has_data(database)) ||
         (has_data(side_file(database, "-journal")) && !fs::exists(database));
}

std::optional<fs::path> set_orphaned_log_aside(const fs::path& database) {
  if (has_data(database)) return std::nullopt;
  // Several runs may start together, and none may take another's new log for the orphan.
  const Descriptor folder = try_open(database.parent_path(), O_RDONLY | O_DIRECTORY);
  ::flock(folder.get(), LOCK_EX);

  std::optional<fs::path> aside;
  if (has_orphaned_log(database)) {
    const fs::path log = side_file(database, has_unmerged_log(database) ? "-wal" : "-journal");
    fs::rename(log, aside.emplace(unused_name(log, ".old-")));
  }
  // The run whose database was moved may still have these open, and must not share them with a new one.
  for (const char* suffix : {"-wal", "-shm"}) {
    const fs::path file = side_file(database, suffix);
    if (fs::exists(file) && !has_data(database)) fs::remove(file);
  }
  return aside;
}

fs::path set_log_aside(const fs::path& database) {
  fs::path aside = unused_name(side_file(database, "-wal"), ".old-");
  fs::rename(side_file(database, "-wal"), aside);
  fs::remove(side_file(database, "-shm"));
  return aside;
}

void repair_side_file_permissions(const fs::path& database) {
  for (const char* suffix : {"-wal", "-shm", "-journal"}) {
    const fs::path file = side_file(database, suffix);
    if (::access(file.c_str(), R_OK | W_OK) == 0 || errno != EACCES) continue;
    std::error_code ignored;
    const fs::file_status wanted = fs::status(database, ignored);
    if (fs::is_regular_file(wanted) && fs::is_regular_file(fs::symlink_status(file, ignored)))
      fs::permissions(file, wanted.permissions(), ignored);
  }
}

}  // namespace sweep
