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

// Formats the "@sweep {...}" line, including its line feed.
std::string epoch_line(const EpochReport& report);

// Describes the data and the network in one human-readable line.
std::string summary(const Dataset& data, const Network& network);

}  // namespace worker
