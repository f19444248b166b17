#include "orchestrator/model/events.h"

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

void apply_report(Trial& trial, const EpochReport& report, const std::optional<Objective>& objective) {
  if (report.supersedes) {
    trial.objective_curve.erase_from(report.epoch);
    trial.epochs = 0;
  }
  if (report.starts_fold) trial.objective_curve.start_fold(report.epoch);
  trial.epochs = std::max(trial.epochs, report.epoch);
  trial.numbering = report.detected_numbering.value_or(trial.numbering);
  for (const Metric& metric : report.metrics) {
    if (objective && metric.name == objective->name) trial.objective_curve.set(report.epoch, metric.value);
  }
}

}  // namespace sweep
