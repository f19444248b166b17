#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "worker/base/sealed_file.h"

namespace worker {

struct CacheLimits {
  std::size_t entries = 32;
  std::uintmax_t bytes = std::uintmax_t{4} << 30U;
};

// $SWEEP_CACHE_DIR, else the user's cache folder, if there is one.
std::optional<std::filesystem::path> default_cache_folder();

// Parsed data, shared between processes through mapped files. A file never changes once it has its name,
// so reading takes no lock. The least recently used go when the limits are passed.
class Cache {
 public:
  explicit Cache(std::filesystem::path folder, CacheLimits limits = {})
      : folder_(std::move(folder)), limits_(limits) {}

  std::optional<SharedBytes> find(const std::string& key) const;

  // Of the processes that miss at once, one calls `make` while the others wait for its result.
  // When the folder cannot be written, says so and returns the bytes in memory.
  SharedBytes find_or_make(const std::string& key, const std::function<SharedBytes()>& make) const;

 private:
  std::filesystem::path path_of(const std::string& key) const;
  void make_room(std::size_t bytes) const;

  std::filesystem::path folder_;
  CacheLimits limits_;
};

}  // namespace worker
