#pragma once

#include <optional>

#include "worker/data/dataset.h"
#include "worker/nn/loss.h"
#include "worker/nn/network.h"
#include "worker/train/options.h"

namespace worker {

// Means over rows. `metric` is accuracy or mean absolute error; errors are in the target's own units.
struct Metrics {
  double loss;
  double metric;
};

struct EpochResult {
  Metrics train;  // As in Keras, these are accumulated batch by batch with dropout on.
  std::optional<Metrics> validation;

  bool diverged() const;
};

// Fits a network to a dataset, which must outlive it. Shuffles and dropout masks follow from the seed and
// the epoch, so the parameters and the optimizer's state are all that carries over between epochs.
class Trainer {
 public:
  Trainer(const TrainingSpec& spec, const Dataset& data);

  // Epochs count from 1. Ends early once the loss is not finite.
  EpochResult run_epoch(std::size_t epoch);

  const Network& network() const { return network_; }

  // The memory that a checkpoint saves and restores.
  std::vector<std::span<float>> state();

 private:
  Metrics train(std::size_t epoch);
  Metrics validate();
  LossSums run_batch(std::span<const std::uint32_t> rows, std::optional<std::uint64_t> training_step);
  Metrics mean(const LossSums& total, std::size_t rows) const;

  const Dataset& data_;
  std::uint64_t seed_;
  std::size_t batch_size_;
  Network network_;
  Optimizer optimizer_;
  Floats inputs_;
  Floats targets_;
};

}  // namespace worker
