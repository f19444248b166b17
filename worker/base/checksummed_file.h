#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace worker {

// A view of bytes, with shared ownership of the string or memory mapping that holds them.
struct SharedBytes {
  std::shared_ptr<const void> owner;
  std::string_view bytes;
};

// Atomically writes the parts, followed by their checksum. Throws EnvironmentError.
void write_checksummed(const std::filesystem::path& path, const std::vector<std::string_view>& parts);

// Memory-maps a file from `write_checksummed`. Returns nothing if it is missing, truncated or damaged.
std::optional<SharedBytes> map_checksummed(const std::filesystem::path& path);

}  // namespace worker
