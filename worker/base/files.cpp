#include "worker/base/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstring>

#include "orchestrator/base/file.h"
#include "worker/base/error.h"

namespace worker {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kTemporarySuffix = ".draft";
constexpr std::size_t kChunkBytes = std::size_t{128} << 10U;

bool flush_to_disk(const fs::path& path) {
  const sweep::Descriptor file = sweep::try_open(path, O_WRONLY);
  return file && ::fsync(file.get()) == 0;
}

}  // namespace

void read_chunks(const fs::path& path, std::size_t limit,
                 const std::function<void(std::string_view)>& consume) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const sweep::Descriptor file = sweep::try_open(path, O_RDONLY | O_NONBLOCK);
  struct stat status {};
  if (!file || ::fstat(file.get(), &status) != 0) {
    throw InputError("cannot read {}: {}", path.string(), std::strerror(errno));
  }
  if (!S_ISREG(status.st_mode)) {
    throw InputError("{} is not a regular file. Save the data to a file first", path.string());
  }
  const auto check_size = [&](std::size_t size) {
    if (size > limit) {
      throw InputError("{} is over the limit of {} MiB. Use a sample of it", path.string(), limit >> 20U);
    }
  };
  check_size(static_cast<std::size_t>(status.st_size));

  std::string chunk(kChunkBytes, '\0');
  std::size_t total = 0;
  while (const ssize_t size = ::read(file.get(), chunk.data(), chunk.size())) {
    if (size < 0 && errno == EINTR) continue;
    if (size < 0) sweep::throw_system_error("cannot read " + path.string());
    check_size(total += static_cast<std::size_t>(size));
    consume({chunk.data(), static_cast<std::size_t>(size)});
  }
}

void replace_file(const fs::path& path, const std::function<bool(const fs::path&)>& write) {
  // The name includes the time because two hosts that share the folder may use the same process id.
  const fs::path temporary =
      fmt::format("{}.{}-{:x}{}", path.string(), ::getpid(),
                  std::chrono::steady_clock::now().time_since_epoch().count(), kTemporarySuffix);
  if (write(temporary) && flush_to_disk(temporary) && ::rename(temporary.c_str(), path.c_str()) == 0) return;
  const int cause = errno;
  ::unlink(temporary.c_str());
  sweep::throw_system_error("cannot write " + path.string(), cause);
}

void remove_temporaries(const fs::path& folder, std::string_view prefix) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.starts_with(prefix) && name.ends_with(kTemporarySuffix)) ::unlink(entry->path().c_str());
  }
}

}  // namespace worker
