#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "worker/data/spec.h"
#include "worker/nn/network.h"
#include "worker/nn/optimizer.h"

namespace worker {

// Everything besides the data that determines the result. A checkpoint's fingerprint covers every field.
struct TrainingSpec {
  NetworkSpec network;
  OptimizerSpec optimizer;
  std::size_t batch_size = 32;
  std::size_t epochs = 10;
  std::uint64_t seed = 0;
};

// All the settings of one run of the worker.
struct Options {
  DataSpec data;
  TrainingSpec training;
  bool save_weights = false;
  std::optional<std::size_t> checkpoint_every;
  std::optional<std::filesystem::path> trial_folder;
  std::optional<std::filesystem::path> cache_folder;
  int threads = 1;
};

}  // namespace worker
