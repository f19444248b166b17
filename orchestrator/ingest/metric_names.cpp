#include "orchestrator/ingest/metric_names.h"

#include "orchestrator/base/quote.h"

namespace sweep {

MetricName::Use MetricName::admit(const Metric& metric, bool names_epoch) {
  constexpr std::size_t kMaxLoggedValues = 4096;
  if (!owner_ || outranks(metric.source, *owner_)) owner_ = metric.source;
  if (metric.source == owner_ && !is_library(metric.source)) return Use::kEpochsAndSteps;
  // Output may still fill the epochs for which the owner has no value.
  if (outranks(*owner_, metric.source))
    return metric.source == MetricSource::kOutput && names_epoch ? Use::kEpochsOnly : Use::kDrop;

  const float rounded = std::abs(metric.value) < 1e38 ? static_cast<float>(metric.value) : INFINITY;
  // Another library is either passing the owner's value on, or counts its steps differently.
  if (metric.source != owner_) return logged_values_.contains(rounded) ? Use::kDrop : Use::kEpochsOnly;
  if (logged_values_.size() == kMaxLoggedValues) logged_values_.clear();
  logged_values_.insert(rounded);
  return Use::kEpochsAndSteps;
}

MetricName* MetricNames::find_or_add(const std::string& name) {
  if (const auto known = names_.find(name); known != names_.end()) return &known->second;
  std::string shown = printable(name);
  const bool is_objective = name == objective_ && !name.empty();
  if (!is_objective &&
      (names_.size() - names_.count(objective_) >= kMaxMetrics || shown.size() > kMaxMetricNameBytes))
    return nullptr;
  return &names_.try_emplace(name, std::move(shown)).first->second;
}

}  // namespace sweep
