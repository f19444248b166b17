#pragma once

#include <vector>

#include "orchestrator/model/events.h"

namespace sweep {

struct Epoch {
  std::int64_t number = 1;
  int attempt = 1;
  Seconds seconds = NAN;
  std::vector<Metric> metrics;

  double metric(std::string_view name) const;  // NaN when it was not reported
};

// One trial's epochs and what they used, as the store holds them.
struct Timeline {
  std::optional<std::int64_t> trial;  // none for a saved log
  Point point;
  std::vector<Epoch> epochs;       // ascending
  std::vector<UsageReport> usage;  // likewise

  void add(const EpochReport& report, int attempt = 1);
  void add(const UsageReport& report);
  std::vector<std::string> metric_names() const;  // in the order first reported
};

// "train" for the metric train_seconds, which times one part of each epoch. Empty for other metrics.
std::string_view phase_of(std::string_view metric);

}  // namespace sweep
