#include "worker/data/cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <map>

#include "orchestrator/base/file.h"
#include "worker/base/error.h"
#include "worker/base/files.h"
#include "worker/base/text.h"

namespace worker {
namespace {

namespace fs = std::filesystem;

// The folder may be shared with other files, which are never touched.
constexpr std::string_view kPrefix = "sweep-data-";
constexpr std::string_view kSuffix = ".table";

}  // namespace

std::optional<fs::path> default_cache_folder() {
  if (const auto folder = nonempty_variable("SWEEP_CACHE_DIR")) return *folder;
  if (const auto folder = nonempty_variable("XDG_CACHE_HOME"); folder && folder->starts_with('/')) {
    return fs::path(*folder) / "cleansweep";
  }
  if (const auto home = nonempty_variable("HOME")) return fs::path(*home) / ".cache" / "cleansweep";
  return std::nullopt;
}

std::optional<SharedBytes> Cache::find(const std::string& key) const {
  std::optional<SharedBytes> found = map_checksummed(path_of(key));
  // The modification time records the last use.
  if (found) ::utimensat(AT_FDCWD, path_of(key).c_str(), nullptr, 0);
  return found;
}

SharedBytes Cache::find_or_make(const std::string& key, const std::function<SharedBytes()>& make) const {
  std::error_code ignored;
  fs::create_directories(folder_, ignored);
  // The kernel releases the lock if its holder is killed. On a file system without locks, each process
  // parses the data itself, which is slower but still correct.
  const sweep::Descriptor lock = sweep::try_open(folder_ / fmt::format("{}lock", kPrefix), O_RDWR | O_CREAT);
  const bool locked = lock && ::flock(lock.get(), LOCK_EX) == 0;
  if (auto found = find(key)) return *found;

  SharedBytes made = make();
  if (locked) remove_temporaries(folder_, kPrefix);
  evict_to_fit(made.bytes.size());
  try {
    write_checksummed(path_of(key), {made.bytes});
  } catch (const EnvironmentError& error) {
    print_message(
        fmt::format("the data is not cached, so each trial parses it again ({}). "
                    "Set SWEEP_CACHE_DIR to a writable folder",
                    error.what()));
  }
  return find(key).value_or(made);
}

fs::path Cache::path_of(const std::string& key) const {
  return folder_ / fmt::format("{}{}{}", kPrefix, key, kSuffix);
}

void Cache::evict_to_fit(std::size_t bytes) const {
  std::multimap<fs::file_time_type, fs::path, std::greater<>> newest_first;
  std::error_code error;
  for (fs::directory_iterator entry(folder_, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.starts_with(kPrefix) && name.ends_with(kSuffix)) {
      newest_first.emplace(entry->last_write_time(error), entry->path());
    }
  }
  std::size_t entries = 1;
  std::uintmax_t total = bytes;
  for (const auto& [time, path] : newest_first) {
    const std::uintmax_t size = fs::file_size(path, error);
    if (error) continue;
    total += size;
    // Removing a file is safe even while a trial has it mapped.
    if (++entries > limits_.entries || total > limits_.bytes) fs::remove(path, error);
  }
}

}  // namespace worker
