#include "orchestrator/ingest/files/file_follower.h"

#include <fcntl.h>

#include <algorithm>

namespace sweep {
namespace {

std::string ends_before(const Descriptor& file, std::int64_t offset) {
  const std::int64_t size = std::min<std::int64_t>(offset, 1024);
  return read_at(file, 0, static_cast<std::size_t>(size)) +
         read_at(file, offset - size, static_cast<std::size_t>(size));
}

// Opening a named pipe would otherwise wait for its writer.
Descriptor open_regular_file(const fs::path& path, struct stat& status) {
  Descriptor file = try_open(path, O_RDONLY | O_NONBLOCK);
  return file && ::fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode) ? std::move(file)
                                                                              : Descriptor();
}

bool is_same_version(const struct stat& a, const struct stat& b) {
  return a.st_ino == b.st_ino && a.st_size == b.st_size && a.st_mtim.tv_sec == b.st_mtim.tv_sec &&
         a.st_mtim.tv_nsec == b.st_mtim.tv_nsec;
}

}  // namespace

void FileFollower::mark_as_old() {
  const Descriptor file = open_regular_file(path_, status_);
  if (!file) return;
  // A JSON list grows by a rewrite that changes only its closing bracket.
  const std::int64_t tail_start = std::max<std::int64_t>(0, status_.st_size - 16);
  const std::string tail = read_at(file, tail_start, 16);
  const std::size_t last = tail.find_last_not_of(" \t\r\n]");
  const bool is_list =
      last != std::string::npos && tail[last] == '}' && tail.find(']', last) != std::string::npos;
  old_bytes_ = offset_ = is_list ? tail_start + static_cast<std::int64_t>(last) + 1 : status_.st_size;
  ends_ = ends_before(file, offset_);
}

void FileFollower::rewind() {
  has_started_ = true;
  offset_ = 0;
  ends_.clear();
}

bool FileFollower::has_changed() const {
  struct stat status {};
  return ::stat(path_.c_str(), &status) == 0 && !is_same_version(status, status_);
}

bool FileFollower::has_only_grown(const Descriptor& file, const struct stat& status) const {
  return status.st_ino == status_.st_ino && status.st_size > (has_started_ ? offset_ : status_.st_size) &&
         ends_before(file, offset_) == ends_;
}

bool FileFollower::read(const Handlers& handlers) {
  constexpr std::int64_t kMaxReadBytes = 1 << 20;
  struct stat status {};
  const Descriptor file = open_regular_file(path_, status);
  if (!file) return false;
  const bool is_list_being_rewritten = !has_started_ && status.st_size == 0 && old_bytes_ < status_.st_size;
  if (is_list_being_rewritten) return false;
  const bool is_unchanged = is_same_version(status, status_) && status.st_size == offset_;
  if (is_unchanged && ends_before(file, offset_) == ends_) return false;

  const bool has_grown = has_only_grown(file, status);
  if (!has_grown) old_bytes_ = 0;
  if (!std::exchange(has_started_, true) || !has_grown) {
    offset_ = 0;
    handlers.on_start();
  }
  status_ = status;
  const bool is_old = offset_ < old_bytes_;
  const std::int64_t wanted = std::min(kMaxReadBytes, (is_old ? old_bytes_ : status.st_size) - offset_);
  const std::string bytes = read_at(file, offset_, static_cast<std::size_t>(wanted));
  offset_ += std::ssize(bytes);
  ends_ = ends_before(file, offset_);
  if (bytes.empty()) return false;
  handlers.on_bytes(bytes, is_old);
  return offset_ < status.st_size;
}

double FileFollower::modified_at() const {
  return static_cast<double>(status_.st_mtim.tv_sec) + 1e-9 * static_cast<double>(status_.st_mtim.tv_nsec);
}

}  // namespace sweep
