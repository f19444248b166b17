#pragma once

#include <string>

#include "worker/data/dataset.h"
#include "worker/train/trainer.h"

namespace worker {

struct EpochReport {
  std::size_t epoch;
  double seconds;
  EpochResult result;
  bool has_classes;
  std::size_t parameters;
};

// The "@sweep {...}" line, with its line end.
std::string epoch_line(const EpochReport& report);

// One line for people on what is about to be trained.
std::string summary(const Dataset& data, const Network& network);

}  // namespace worker
