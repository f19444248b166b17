#include "orchestrator/ingest/metric_names.h"

#include "orchestrator/base/quote.h"

namespace sweep {

MetricState* MetricNames::find_or_add(const std::string& name) {
  if (const auto known = names_.find(name); known != names_.end()) return &known->second;
  std::string shown = printable(name);
  const bool is_objective = name == objective_ && !name.empty();
  if (!is_objective &&
      (names_.size() - names_.count(objective_) >= kMaxMetrics || shown.size() > kMaxMetricNameBytes))
    return nullptr;
  return &names_.try_emplace(name, std::move(shown)).first->second;
}

}  // namespace sweep
