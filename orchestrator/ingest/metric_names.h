#pragma once

#include <string>
#include <unordered_map>

#include "orchestrator/ingest/metric_state.h"

namespace sweep {

// The maximum number of different metrics that one attempt may report, besides the objective.
inline constexpr std::size_t kMaxMetrics = 1000;
inline constexpr std::size_t kMaxMetricNameBytes = 200;

// The names that one attempt has reported, within the limits.
class MetricNames {
 public:
  explicit MetricNames(std::string objective) : objective_(std::move(objective)) {}

  // Adds the name if it is new. Returns null if it is past the limits. The address stays valid.
  MetricState* find_or_add(const std::string& name);

 private:
  std::string objective_;
  std::unordered_map<std::string, MetricState> names_;
};

}  // namespace sweep
