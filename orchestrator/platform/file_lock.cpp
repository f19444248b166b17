#include "orchestrator/platform/file_lock.h"

#include <fcntl.h>

#include "orchestrator/base/error.h"

namespace sweep {
namespace {

constexpr struct flock kWholeFile = {.l_type = F_WRLCK, .l_whence = SEEK_SET};

}  // namespace

// These are open file description locks. A POSIX lock is lost when its process closes any descriptor of the
// file, and flock(2) cannot be tested without being taken.
std::optional<FileLock> FileLock::try_acquire(const fs::path& file) {
  make_folders(file.parent_path());
  Descriptor opened = open_file(file, O_RDWR | O_CREAT);
  struct flock lock = kWholeFile;
  if (::fcntl(opened.get(), F_OFD_SETLK, &lock) == 0) return FileLock(std::move(opened));
  if (errno == EAGAIN || errno == EACCES) return std::nullopt;
  throw_system_error("cannot lock a file in " + file.parent_path().string() +
                     "; put --db on a file system that has locks");
}

bool FileLock::is_held(const fs::path& file) {
  const Descriptor opened = try_open(file, O_RDONLY);
  struct flock lock = kWholeFile;
  return opened && ::fcntl(opened.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

}  // namespace sweep
