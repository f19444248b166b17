#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace worker {

// Passes a file to `consume` in chunks. Throws InputError unless it is a readable, regular file of at most
// `limit` bytes, and EnvironmentError if a read fails.
void read_chunks(const std::filesystem::path& path, std::size_t limit,
                 const std::function<void(std::string_view)>& consume);

// Replaces a file atomically: calls `write` to fill a temporary file beside `path`, then renames that file.
// `write` must return false with errno set if it fails. Throws EnvironmentError.
void replace_file(const std::filesystem::path& path,
                  const std::function<bool(const std::filesystem::path& temporary)>& write);

// Removes the temporary files that killed processes left in `folder`, if their names start with `prefix`.
void remove_temporaries(const std::filesystem::path& folder, std::string_view prefix);

}  // namespace worker
