#include "orchestrator/platform/line_reader.h"

#include <unistd.h>

#include <array>
#include <cerrno>

#include "orchestrator/base/text.h"

namespace sweep {

bool LineReader::read(int fd, const std::function<void(std::string_view line)>& on_line) {
  std::array<char, 64 << 10> buffer;
  const ssize_t count = ::read(fd, buffer.data(), buffer.size());
  if (count <= 0) return count < 0 && (errno == EINTR || errno == EAGAIN);
  const std::string_view bytes(buffer.data(), static_cast<std::size_t>(count));
  const std::size_t last_break = bytes.rfind('\n');
  if (last_break == std::string_view::npos) {
    unfinished_ += bytes;
    return true;
  }
  const std::string lines = unfinished_.append(bytes.substr(0, last_break));
  unfinished_ = bytes.substr(last_break + 1);
  for (const std::string_view line : split(lines, '\n')) on_line(line);
  return true;
}

}  // namespace sweep
