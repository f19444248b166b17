#include "orchestrator/platform/file_lock.h"

#include <fcntl.h>

#include <algorithm>
#include <vector>

#include "orchestrator/base/error.h"
#include "orchestrator/platform/newer_kernel.h"

namespace sweep {
namespace {

constexpr struct flock kWholeFile = {.l_type = F_WRLCK, .l_whence = SEEK_SET};

// The files that this process has POSIX locks on. It must not open and close them again.
std::vector<std::weak_ptr<const fs::path>>& posix_locks() {
  static std::vector<std::weak_ptr<const fs::path>> paths;
  return paths;
}

bool is_held_here(const fs::path& file) {
  return std::ranges::any_of(posix_locks(), [&](const auto& each) {
    const auto path = each.lock();
    return path && *path == file;
  });
}

}  // namespace

// These are open file description locks. A POSIX lock is lost when its process closes any descriptor of the
// file, and flock(2) cannot be tested without being taken. Kernels before 3.15 have only those two, and get
// POSIX locks.
std::optional<FileLock> FileLock::try_acquire(const fs::path& file) {
  if (is_held_here(file)) return std::nullopt;
  make_folders(file.parent_path());
  Descriptor opened = open_file(file, O_RDWR | O_CREAT);
  struct flock lock = kWholeFile;
  if (::fcntl(opened.get(), F_OFD_SETLK, &lock) == 0) return FileLock(std::move(opened));
  if (errno == EINVAL && ::fcntl(opened.get(), F_SETLK, &lock) == 0) {
    FileLock held(std::move(opened));
    held.posix_path_ = std::make_shared<const fs::path>(file);
    posix_locks().push_back(held.posix_path_);
    return held;
  }
  if (errno == EAGAIN || errno == EACCES) return std::nullopt;
  throw_system_error("cannot lock a file in " + file.parent_path().string() +
                     "; put --db on a file system that has locks");
}

// F_GETLK sees both kinds of lock, except for this process's own POSIX locks.
bool FileLock::is_held(const fs::path& file) {
  if (is_held_here(file)) return true;
  const Descriptor opened = try_open(file, O_RDONLY);
  struct flock lock = kWholeFile;
  return opened && ::fcntl(opened.get(), F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

}  // namespace sweep
