#include "orchestrator/platform/output_tap.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>

#include "orchestrator/base/error.h"

namespace sweep {

OutputTap::OutputTap(int stream) : stream_(stream) {
  termios settings{};
  if (::tcgetattr(stream, &settings) == 0) {
    our_end_ = Descriptor(::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
    std::array<char, 64> name{};
    if (!our_end_ || ::grantpt(fd()) != 0 || ::unlockpt(fd()) != 0 ||
        ::ptsname_r(fd(), name.data(), name.size()) != 0)
      throw_system_error("cannot open a pseudo-terminal");
    childs_end_ = open_file(name.data(), O_RDWR | O_NOCTTY);
    settings.c_oflag &= ~tcflag_t{OPOST};  // the real terminal translates the line ends
    ::tcsetattr(childs_end(), TCSANOW, &settings);
    copy_size();
  } else {
    Pipe pipe = make_pipe();
    our_end_ = std::move(pipe.read_end);
    childs_end_ = std::move(pipe.write_end);
  }
  ::fcntl(fd(), F_SETFL, O_NONBLOCK);
}

std::string OutputTap::read() const {
  std::array<char, 64 << 10> buffer;
  const ssize_t count = ::read(fd(), buffer.data(), buffer.size());
  return {buffer.data(), count > 0 ? static_cast<std::size_t>(count) : 0};
}

bool OutputTap::write(std::string& bytes) const {
  constexpr int kTimeoutMilliseconds = 50;
  std::size_t done = 0;
  // A pipe that has any room takes PIPE_BUF bytes without blocking.
  for (pollfd room = {stream_, POLLOUT, 0};
       done < bytes.size() && ::poll(&room, 1, kTimeoutMilliseconds) > 0;) {
    const ssize_t count =
        ::write(stream_, &bytes[done], std::min<std::size_t>(bytes.size() - done, PIPE_BUF));
    // The child may have made the terminal non-blocking, through its input.
    if (count < 0 && errno != EAGAIN && errno != EINTR) return false;
    done += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
  }
  bytes.erase(0, done);
  return true;
}

bool OutputTap::copy_size() const {
  winsize real{};
  winsize ours{};
  return ::ioctl(stream_, TIOCGWINSZ, &real) == 0 && ::ioctl(fd(), TIOCGWINSZ, &ours) == 0 &&
         std::memcmp(&real, &ours, sizeof real) != 0 && ::ioctl(fd(), TIOCSWINSZ, &real) == 0;
}

bool is_same_stream(int first, int second) {
  struct stat one {};
  struct stat other {};
  return ::fstat(first, &one) == 0 && ::fstat(second, &other) == 0 && one.st_dev == other.st_dev &&
         one.st_ino == other.st_ino;
}

}  // namespace sweep
