#pragma once

#include <filesystem>
#include <string_view>

#include "worker/base/sealed_file.h"
#include "worker/data/spec.h"

namespace worker {

struct IdxFiles {
  std::filesystem::path images;
  std::filesystem::path labels;
};

// The folder's training files, by their names.
IdxFiles find_idx_files(const std::filesystem::path& folder);

// A packed table from the two files' contents, compressed or not. Throws InputError.
SharedBytes read_idx(const IdxFiles& files, std::string_view images, std::string_view labels, Task task);

}  // namespace worker
