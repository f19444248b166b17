#include "orchestrator/base/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "orchestrator/base/error.h"

namespace sweep {

void Descriptor::close() {
  if (fd_ < 0) return;
  const int earlier_error = errno;
  ::close(std::exchange(fd_, -1));
  errno = earlier_error;
}

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("cannot make a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Descriptor try_open(const fs::path& path, int flags) {
  return Descriptor(::open(path.c_str(), flags | O_CLOEXEC, 0666));
}

Descriptor open_file(const fs::path& path, int flags) {
  Descriptor file = try_open(path, flags);
  if (!file) throw_system_error("cannot open " + path.string());
  return file;
}

void write_file(const fs::path& path, std::string_view bytes) {
  if (!try_write(open_file(path, O_WRONLY | O_CREAT | O_TRUNC).get(), bytes)) {
    throw_system_error("cannot write " + path.string());
  }
}

void make_folders(const fs::path& path) {
  if (::mkdir(path.c_str(), 0777) == 0) return;  // the usual case, in one call
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw_system_error("cannot make the folder " + path.string(), error.value());
}

std::optional<std::string> try_read_file(const fs::path& path, std::size_t limit) {
  const Descriptor file = try_open(path, O_RDONLY);
  if (!file) return std::nullopt;
  std::string bytes;
  std::array<char, 16384> buffer;
  while (bytes.size() < limit) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(::read(file.get(), buffer.data(), std::min(buffer.size(), limit - bytes.size())));
    if (count < 0) return std::nullopt;
    if (count == 0) break;
    bytes.append(buffer.data(), static_cast<std::size_t>(count));
  }
  return bytes;
}

std::string read_at(const Descriptor& file, std::int64_t offset, std::size_t size) {
  std::string bytes(size, '\0');
  const ssize_t count = TEMP_FAILURE_RETRY(::pread(file.get(), bytes.data(), size, offset));
  bytes.resize(count < 0 ? 0 : static_cast<std::size_t>(count));
  return bytes;
}

bool try_write(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(fd, bytes.data(), bytes.size()));
    if (count < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

bool is_disk_full(const fs::path& folder) {
  constexpr std::uint64_t kMinFreeBytes = 256 << 10;
  struct statvfs disk {};
  if (::statvfs(folder.c_str(), &disk) != 0 || disk.f_blocks == 0) return false;
  return disk.f_bavail * disk.f_frsize < kMinFreeBytes || (disk.f_files > 0 && disk.f_favail == 0);
}

}  // namespace sweep
