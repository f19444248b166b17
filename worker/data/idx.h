#pragma once

#include <filesystem>
#include <string_view>

#include "worker/base/checksummed_file.h"
#include "worker/data/spec.h"

namespace worker {

// A data set in IDX format, the format of MNIST.
struct IdxFiles {
  std::filesystem::path images;
  std::filesystem::path labels;
};

// Finds the training files in a folder by their names. Throws InputError unless there is exactly one pair.
IdxFiles find_idx_files(const std::filesystem::path& folder);

// Parses the contents of the two files, gzipped or not, into a packed Table. Throws InputError.
SharedBytes read_idx(const IdxFiles& files, std::string_view images, std::string_view labels, Task task);

}  // namespace worker
