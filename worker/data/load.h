#pragma once

#include <filesystem>
#include <optional>

#include "worker/data/dataset.h"
#include "worker/data/spec.h"

namespace worker {

// Looks for datasets/fashion-mnist in each of the colon-separated `roots`, and returns the first match.
// Throws EnvironmentError if there is none.
std::filesystem::path find_fashion_mnist(const std::string& roots);

// Finds, parses (or maps from the cache) and splits the data that `spec` names.
// Throws InputError, or EnvironmentError when Fashion-MNIST is not installed.
Dataset load_dataset(const DataSpec& spec, const std::optional<std::filesystem::path>& cache_folder);

}  // namespace worker
