// With this library in LD_PRELOAD, the kernel seems to be Linux 3.10: it has no open file description locks,
// no smaps_rollup, and none of the system calls that the C library does not wrap.

#include <dlfcn.h>
#include <linux/fcntl.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstring>

namespace {

template <typename Result, typename... Arguments>
Result call_real(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(::dlsym(RTLD_NEXT, name))(arguments...);
}

int fail_with(int error) {
  errno = error;
  return -1;
}

}  // namespace

// These are variadic in the C library, which passes integers and pointers in the same way.
extern "C" {

int fcntl(int fd, int command, void* argument) {
  if (command >= F_OFD_GETLK && command <= F_OFD_SETLKW) return fail_with(EINVAL);
  return call_real<int>("fcntl", fd, command, argument);
}

int open(const char* path, int flags, int mode) {
  if (std::strstr(path, "smaps_rollup") != nullptr) return fail_with(ENOENT);
  return call_real<int>("open", path, flags, mode);
}

long syscall(long number, long a, long b, long c, long d, long e, long f) {
  if (number >= SYS_pidfd_send_signal || number == SYS_kcmp) return fail_with(ENOSYS);
  return call_real<long>("syscall", number, a, b, c, d, e, f);
}
}
