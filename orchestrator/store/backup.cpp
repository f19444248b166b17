#include "orchestrator/store/backup.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <map>

namespace sweep {
namespace {

// For each run, by its random token, how many of its attempts have ended.
std::map<std::string, std::int64_t> progress_of_runs(Database& database) {
  std::map<std::string, std::int64_t> runs;
  database.each_row(
      R"(SELECT token, coalesce(progress, 0) FROM run_record AS r JOIN sweep_record AS s ON s.id = r.sweep_id
                       LEFT JOIN (SELECT run_id, sum(state NOT IN ('queued', 'running')) AS progress
                                  FROM attempt_record GROUP BY run_id) AS a ON a.run_id = r.id)",
      {}, [&](const Row& row) { runs[row.text(0)] = row.integer(1); });
  return runs;
}

}  // namespace

void write_backup(Database& database, const fs::path& file) {
  const std::string draft = fmt::format("{}.{}.part", file.string(), ::getpid());
  const auto remove_draft = [&] {
    for (const char* suffix : {"", "-journal", "-wal", "-shm"}) ::unlink((draft + suffix).c_str());
  };
  try {
    remove_draft();
    if (!try_open(draft, O_WRONLY | O_CREAT | O_EXCL)) throw_system_error("cannot write " + file.string());
    // The copy holds the same commands and environment values, so it is no more public than the original.
    std::error_code error;
    const fs::perms permissions = fs::status(database.path(), error).permissions();
    fs::permissions(draft, (error ? fs::perms::owner_read : permissions) | fs::perms::owner_write, error);
    database.copy_to(draft);
    fs::rename(draft, file);
    ::fsync(try_open(fs::absolute(file).parent_path(), O_RDONLY | O_DIRECTORY).get());
  } catch (...) {
    remove_draft();
    throw;
  }
}

bool is_earlier_copy(const fs::path& file, Database& database) try {
  Database earlier(file, Database::Access::kCopy, database.host());
  const auto runs = progress_of_runs(database);
  return std::ranges::all_of(progress_of_runs(earlier), [&](const auto& run) {
    return runs.contains(run.first) && runs.at(run.first) >= run.second;
  });
} catch (const std::runtime_error&) {
  return false;
}

}  // namespace sweep
