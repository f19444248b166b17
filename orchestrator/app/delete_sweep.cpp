#include "orchestrator/app/delete_sweep.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/app/messages.h"
#include "orchestrator/app/ownership.h"
#include "orchestrator/app/this_host.h"
#include "orchestrator/app/trial_files.h"
#include "orchestrator/model/layout.h"
#include "orchestrator/store/deletion.h"
#include "orchestrator/store/files.h"
#include "orchestrator/store/side_files.h"

namespace sweep {
namespace {

// Removes all that it can. Returns a message if something is left.
std::optional<std::string> remove_trial_files(const fs::path& folder) {
  std::optional<std::string> problem;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path() == sweep_lock_file(folder)) continue;
    if (auto left = remove_tree(entry)) problem = std::move(left);
  }
  return problem;
}

FileLock lock_for_deletion(const fs::path& file, const std::string& name) {
  Database database = open_database(file, Database::Access::kRead);
  return lock_sweep(database, name);
}

}  // namespace

void delete_sweep(const fs::path& database_file, const std::string& name) {
  const fs::path file = resolve_database_path(database_file);
  // A write-protected database protects its trials' files too. Opening it gives the usual message.
  if (!is_database_writable(file)) open_database(file, Database::Access::kWrite);
  const fs::path folder = sweep_folder(file, name);
  std::error_code ignored;
  if (fs::is_directory(fs::symlink_status(folder, ignored)))
    fs::permissions(folder, fs::perms::owner_all, fs::perm_options::add, ignored);
  const FileLock lock = lock_for_deletion(file, name);

  // The files go first. On a full disk, that makes the room which SQLite needs.
  const auto problem = fs::is_symlink(folder) ? std::nullopt : remove_trial_files(folder);
  Database database = open_database(file, Database::Access::kWrite);
  delete_sweep_rows(database, name);
  try {
    shrink_database(database);
  } catch (const DatabaseError& error) {
    warn(fmt::format("the database keeps its size, and later results will reuse the space ({})",
                     error.what()));
  }
  if (problem) throw EnvironmentError(*problem + ". The results are deleted; remove what is left by hand");
  // NFS keeps the open lock file under another name, so there the emptied folder stays.
  fs::remove(sweep_lock_file(folder), ignored);
  fs::remove(folder, ignored);
}

bool is_half_deleted(const fs::path& sweep_folder) {
  return fs::is_directory(sweep_folder) &&
         std::ranges::all_of(fs::directory_iterator(sweep_folder), [&](const fs::directory_entry& entry) {
           return entry.path() == sweep_lock_file(sweep_folder);
         });
}

}  // namespace sweep
