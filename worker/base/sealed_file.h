#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace worker {

// Bytes, and whatever keeps them alive: a string or a mapping.
struct SharedBytes {
  std::shared_ptr<const void> owner;
  std::string_view bytes;
};

// Atomically writes the parts, followed by their checksum. Throws EnvironmentError.
void write_sealed(const std::filesystem::path& path, const std::vector<std::string_view>& parts);

// Maps what write_sealed wrote. Nothing when the file is missing, cut short or damaged.
std::optional<SharedBytes> map_sealed(const std::filesystem::path& path);

}  // namespace worker
