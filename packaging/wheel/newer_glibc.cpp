// What Debian's static libraries use, and glibc 2.17 lacks.

#include <fcntl.h>

#include <algorithm>
#include <cstdarg>
#include <random>

extern "C" {

// Zero is always safe: it only makes reference counts atomic.
char __libc_single_threaded = 0;

// On a 64-bit system this is another name for fcntl, which also reads its last argument as a pointer.
int fcntl64(int descriptor, int command, ...) {
  va_list rest;
  va_start(rest, command);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  return ::fcntl(descriptor, command, argument);
}

// Expat salts its hashes with this.
void arc4random_buf(void* buffer, std::size_t size) {
  std::random_device random;
  std::generate_n(static_cast<unsigned char*>(buffer), size, [&] { return random(); });
}
}
