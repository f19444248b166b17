#pragma once

#include <string_view>
#include <vector>

#include "orchestrator/ingest/metric_name_classifier.h"
#include "orchestrator/model/events.h"

namespace sweep {

// Collects lines such as "latency_ms: 1.1", whose names are not those of results. Before an epoch such a line
// is usually a setting, so only those after the last epoch count. It keeps up to 20.
class TrailingFigures {
 public:
  void read_line(std::string_view line, const MetricNameClassifier& classifier);
  void forget() { figures_.clear(); }
  std::vector<Metric>& figures() { return figures_; }

 private:
  std::vector<Metric> figures_;
};

}  // namespace sweep
