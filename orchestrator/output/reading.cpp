#include "orchestrator/output/reading.h"

#include <algorithm>

namespace sweep {

void set_metric(std::vector<Metric>& metrics, Metric metric) {
  const auto earlier = std::ranges::find(metrics, metric.name, &Metric::name);
  if (earlier == metrics.end()) {
    metrics.push_back(std::move(metric));
  } else {
    earlier->value = metric.value;
  }
}

}  // namespace sweep
