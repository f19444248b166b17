#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "worker/base/checksummed_file.h"

namespace worker {

// The most files that the cache keeps, and their largest total size.
struct CacheLimits {
  std::size_t entries = 32;
  std::uintmax_t bytes = std::uintmax_t{4} << 30U;
};

// Returns $SWEEP_CACHE_DIR if it is set, or else a folder in the user's cache folder, if there is one.
std::optional<std::filesystem::path> default_cache_folder();

// Shares parsed data between processes through memory-mapped files. Files are written atomically and never
// modified, so reading needs no lock. Beyond the limits, the least recently used files are evicted.
class Cache {
 public:
  explicit Cache(std::filesystem::path folder, CacheLimits limits = {})
      : folder_(std::move(folder)), limits_(limits) {}

  std::optional<SharedBytes> find(const std::string& key) const;

  // If several processes miss at the same time, one calls `make` while the others wait for its result.
  // If the folder cannot be written, this prints a warning and returns the bytes from memory.
  SharedBytes find_or_make(const std::string& key, const std::function<SharedBytes()>& make) const;

 private:
  std::filesystem::path path_of(const std::string& key) const;
  void evict_to_fit(std::size_t bytes) const;

  std::filesystem::path folder_;
  CacheLimits limits_;
};

}  // namespace worker
