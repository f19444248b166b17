#include "orchestrator/store/sweep_lock.h"

#include <fcntl.h>

#include "orchestrator/base/error.h"

namespace sweep {
namespace {

constexpr const char* kLockFile = "runner.lock";
constexpr struct flock kWholeFile = {.l_type = F_WRLCK, .l_whence = SEEK_SET};

}  // namespace

// Locks of the open file description, since a process's own POSIX locks vanish when it closes any
// descriptor of the file, and flock(2) cannot be tested without being taken.
std::optional<SweepLock> SweepLock::try_acquire(const fs::path& sweep_folder) {
  make_folders(sweep_folder);
  Descriptor file = open_file(sweep_folder / kLockFile, O_RDWR | O_CREAT);
  struct flock lock = kWholeFile;
  if (::fcntl(file.get(), F_OFD_SETLK, &lock) == 0) return SweepLock(std::move(file));
  if (errno == EAGAIN || errno == EACCES) return std::nullopt;
  throw_system_error("cannot lock a file in " + sweep_folder.string() +
                     "; put --db on a file system that has locks");
}

bool SweepLock::is_held(const fs::path& sweep_folder) {
  const Descriptor file = try_open(sweep_folder / kLockFile, O_RDONLY);
  struct flock lock = kWholeFile;
  return file && ::fcntl(file.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

}  // namespace sweep
