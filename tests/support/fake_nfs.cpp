// With this library in LD_PRELOAD, every folder seems to be on the file system whose magic number is in
// $FS_MAGIC.

#include <sys/vfs.h>

#include <cstdlib>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
extern "C" int statfs(const char*, struct statfs* system) noexcept {
  *system = {};
  system->f_type = std::strtol(std::getenv("FS_MAGIC"), nullptr, 16);
  return 0;
}
