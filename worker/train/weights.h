#pragma once

#include <filesystem>

#include "worker/data/dataset.h"
#include "worker/nn/network.h"

namespace worker {

// Writes a NumPy archive with the weights and everything else that is needed to make predictions.
// Throws EnvironmentError.
void save_weights(const std::filesystem::path& path, const Network& network, const Dataset& data);

}  // namespace worker
