#include "orchestrator/ingest/metric_collector.h"

#include <fmt/format.h>

#include <utility>

#include "orchestrator/base/quote.h"

namespace sweep {

void MetricCollector::flush() {
  for (EpochReport& report : tracker_.take_reports()) {
    for (Metric& metric : report.metrics) metric.name = printable(metric.name);
    std::erase_if(report.metrics, [&](const Metric& metric) { return !is_within_limits(metric.name); });
    handlers_.on_epoch(report);
  }
}

bool MetricCollector::is_within_limits(const std::string& metric) {
  constexpr std::size_t kMaxNameBytes = 200;
  if (metric == objective_ && !metric.empty()) return true;
  if (metric_names_.size() < kMaxMetrics && metric.size() <= kMaxNameBytes) metric_names_.insert(metric);
  if (metric_names_.contains(metric)) return true;
  warn(
      fmt::format("ignored {}: the limit is {} different metrics, with names of up to {} bytes. Others past "
                  "it are ignored too",
                  in_quotes(metric), kMaxMetrics, kMaxNameBytes));
  return false;
}

void MetricCollector::warn(const std::string& message) {
  if (warnings_.admit(message)) handlers_.on_warning(message);
}

void MetricCollector::finish(bool succeeded, Seconds now) {
  tracker_.finish(succeeded, now);
  flush();
}

}  // namespace sweep
