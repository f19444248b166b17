#include "orchestrator/app/trial_files.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include "orchestrator/model/layout.h"
#include "orchestrator/store/retention.h"

namespace sweep {
namespace {

bool is_real_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(fs::symlink_status(path, ignored));
}

// Empty for a file, or for a link to a folder.
std::vector<fs::path> entries_of(const fs::path& path) {
  std::vector<fs::path> entries;
  if (!is_real_folder(path)) return entries;
  std::error_code error;
  for (fs::directory_iterator entry(path, error); entry != fs::directory_iterator(); entry.increment(error))
    entries.push_back(entry->path());
  return entries;
}

std::vector<fs::path> entries_without_logs(const fs::path& folder) {
  std::vector<fs::path> entries = entries_of(folder);
  std::erase_if(entries, [](const fs::path& entry) { return is_log_file(entry.filename()); });
  return entries;
}

std::int64_t size_of_tree(const fs::path& path) {
  constexpr std::int64_t kBlockBytes = 512;
  struct stat status {};
  if (::lstat(path.c_str(), &status) != 0) return 0;
  // A file with another hard link stays on the disk.
  std::int64_t size = S_ISDIR(status.st_mode) || status.st_nlink == 1 ? status.st_blocks * kBlockBytes : 0;
  for (const fs::path& entry : entries_of(path)) size += size_of_tree(entry);
  return size;
}

// Trials leave read-only folders, as when they copy a dataset or fill a package cache.
void make_folders_writable(const fs::path& path) {
  std::error_code ignored;
  if (is_real_folder(path)) fs::permissions(path, fs::perms::owner_all, fs::perm_options::add, ignored);
  for (const fs::path& entry : entries_of(path)) make_folders_writable(entry);
}

}  // namespace

TrialFolders folders_of(const SweepReader& reader, std::int64_t trial) {
  TrialFolders found{trial, {trial_folder(reader.sweep().folder, trial)}};
  for (const std::int64_t attempt : discarded_attempts(reader, trial))
    found.folders.push_back(discarded_files_folder(reader.sweep().folder, trial, attempt));
  return found;
}

std::optional<std::int64_t> size_of_files(const TrialFolders& trial) {
  std::optional<std::int64_t> size;
  for (const fs::path& folder : trial.folders) {
    for (const fs::path& entry : entries_without_logs(folder)) size = size.value_or(0) + size_of_tree(entry);
  }
  return size;
}

std::optional<std::string> remove_files(const TrialFolders& trial) {
  std::optional<std::string> problem;
  for (const fs::path& folder : trial.folders) {
    for (const fs::path& entry : entries_without_logs(folder)) {
      if (auto left = remove_tree(entry)) problem = std::move(left);
    }
    std::error_code ignored;
    if (&folder != &trial.folders.front() && is_real_folder(folder)) fs::remove(folder, ignored);
  }
  return problem;
}

std::optional<std::string> remove_tree(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (!error) return std::nullopt;
  make_folders_writable(path);
  fs::remove_all(path, error);
  if (!error) return std::nullopt;
  return fmt::format("cannot remove all of {}: {}", path.string(), error.message());
}

bool move_files(const fs::path& trial_folder, const fs::path& destination) {
  if (fs::is_symlink(trial_folder))
    throw EnvironmentError(trial_folder.string() +
                           " is a link, so its files cannot be moved aside; replace it with a folder");
  const std::vector<fs::path> entries = entries_without_logs(trial_folder);
  if (!entries.empty()) make_folders(destination);
  for (const fs::path& entry : entries) {
    // Moving a folder rewrites its entry "..".
    if (is_real_folder(entry)) fs::permissions(entry, fs::perms::owner_write, fs::perm_options::add);
    fs::rename(entry, destination / entry.filename());
  }
  return !entries.empty();
}

}  // namespace sweep
