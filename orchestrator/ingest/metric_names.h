#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "orchestrator/ingest/step_tracker.h"

namespace sweep {

// The maximum number of different metrics that one attempt may report, besides the objective.
inline constexpr std::size_t kMaxMetrics = 1000;
inline constexpr std::size_t kMaxMetricNameBytes = 200;

// What one attempt has reported under one name. It decides between several sources of that name.
class MetricName {
 public:
  enum class Use { kDrop, kEpochsOnly, kEpochsAndSteps };

  explicit MetricName(std::string printable_name) : name(std::move(printable_name)) {}

  // Notes the figure, and says how to use it. `names_epoch` says whether its own line has an epoch.
  Use admit(const Metric& metric, bool names_epoch);

  std::string name;
  StepSeries steps;
  std::optional<double> last_in_training;  // the last value that a library logged before training ended

 private:
  std::optional<MetricSource> owner_;  // the first source of the highest rank
  // The owner's values, if it is a library. Loggers round them to 32 bits when they pass them on.
  std::unordered_set<float> logged_values_;
};

// The names that one attempt has reported, within the limits.
class MetricNames {
 public:
  explicit MetricNames(std::string objective) : objective_(std::move(objective)) {}

  // Adds the name if it is new. Returns null if it is past the limits. The address stays valid.
  MetricName* find_or_add(const std::string& name);

 private:
  std::string objective_;
  std::unordered_map<std::string, MetricName> names_;
};

}  // namespace sweep
