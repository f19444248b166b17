#pragma once

#include <sys/stat.h>

#include <functional>
#include <string>

#include "orchestrator/base/file.h"

namespace sweep {

// Reads a file that another process appends to, rewrites or replaces.
class FileFollower {
 public:
  struct Handlers {
    std::function<void()> on_start;  // the bytes that follow are the file's first
    // `is_old` is set for bytes that were there before the attempt began, and have only been appended to.
    std::function<void(std::string_view bytes, bool is_old)> on_bytes;
  };

  explicit FileFollower(fs::path path) : path_(std::move(path)) {}

  // Call it before the attempt begins, if the file exists then. It is not read until it changes.
  void mark_as_old();
  // After `mark_as_old`, the next reads give the old bytes at once.
  void rewind();
  // The next reads give the whole file as new.
  void forget_old() { *this = FileFollower(path_); }
  bool has_changed() const;
  const fs::path& path() const { return path_; }

  // Reads up to a megabyte that is new. Returns whether there is more.
  bool read(const Handlers& handlers);

  // When the file was last written, in seconds since 1970.
  double modified_at() const;

 private:
  bool has_only_grown(const Descriptor& file, const struct stat& status) const;

  fs::path path_;
  struct stat status_ {};
  std::int64_t offset_ = 0;
  std::int64_t old_bytes_ = 0;
  bool has_started_ = false;
  std::string ends_;  // the first and the last bytes before `offset_`, which show a rewrite
};

}  // namespace sweep
