#include "worker/base/checksummed_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "orchestrator/base/file.h"
#include "worker/base/files.h"
#include "worker/base/hash.h"

namespace worker {

void write_checksummed(const std::filesystem::path& path, const std::vector<std::string_view>& parts) {
  replace_file(path, [&](const std::filesystem::path& temporary) {
    const sweep::Descriptor file = sweep::try_open(temporary, O_WRONLY | O_CREAT | O_EXCL);
    if (!file) return false;
    Hasher checksum;
    for (const std::string_view part : parts) {
      if (!sweep::try_write(file.get(), part)) return false;
      checksum.add(part);
    }
    return sweep::try_write(file.get(), checksum.hex());
  });
}

std::optional<SharedBytes> map_checksummed(const std::filesystem::path& path) {
  const sweep::Descriptor file = sweep::try_open(path, O_RDONLY | O_NONBLOCK);
  struct stat status {};
  if (!file || ::fstat(file.get(), &status) != 0) return std::nullopt;
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size < Hasher::kHexDigits) return std::nullopt;

  void* address = ::mmap(nullptr, size, PROT_READ, MAP_SHARED | MAP_POPULATE, file.get(), 0);
  if (address == MAP_FAILED) return std::nullopt;
  const std::shared_ptr<void> mapping(address, [size](void* start) { ::munmap(start, size); });

  const std::string_view whole(static_cast<const char*>(address), size);
  const std::string_view content = whole.substr(0, size - Hasher::kHexDigits);
  if (Hasher().add(content).hex() != whole.substr(content.size())) return std::nullopt;
  return SharedBytes{mapping, content};
}

}  // namespace worker
