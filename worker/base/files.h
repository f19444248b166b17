#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace worker {

// Passes a user's file to `consume` piece by piece. InputError unless it is a readable, regular file
// of at most `limit` bytes.
void read_pieces(const std::filesystem::path& path, std::size_t limit,
                 const std::function<void(std::string_view)>& consume);

// Has `write` fill a draft beside `path`, then renames it, so that readers see the old file or the whole
// new one. `write` returns false with errno set when it fails. Throws EnvironmentError.
void replace_file(const std::filesystem::path& path,
                  const std::function<bool(const std::filesystem::path& draft)>& write);

// Removes what killed writers left of the files in `folder` whose names start with `prefix`.
void remove_drafts(const std::filesystem::path& folder, std::string_view prefix);

}  // namespace worker
