#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace sweep {

namespace fs = std::filesystem;

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() { close(); }

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  void close();

 private:
  int fd_;
};

struct Pipe {
  Descriptor read_end;
  Descriptor write_end;
};

// Every descriptor made here is closed on exec. All but the `try_` functions throw EnvironmentError.
Pipe make_pipe();
Descriptor try_open(const fs::path& path, int flags);
Descriptor open_file(const fs::path& path, int flags);
void write_file(const fs::path& path, std::string_view bytes);
void make_folders(const fs::path& path);

// At most `limit` bytes; nothing, with errno set, when the file cannot be read.
std::optional<std::string> try_read_file(const fs::path& path, std::size_t limit = 1 << 20);

// Fewer than `size` bytes at the end of the file, or on an error.
std::string read_at(const Descriptor& file, std::int64_t offset, std::size_t size);

// False, with errno set, on failure.
bool try_write(int fd, std::string_view bytes);

// Whether so little space is left that it is the likely cause of a write that just failed.
bool is_disk_full(const fs::path& folder);

}  // namespace sweep
