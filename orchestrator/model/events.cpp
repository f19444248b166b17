#include "orchestrator/model/events.h"

#include <algorithm>

namespace sweep {

void set_metric(std::vector<Metric>& metrics, Metric metric) {
  const auto earlier = std::ranges::find(metrics, metric.name, &Metric::name);
  if (earlier == metrics.end()) {
    metrics.push_back(std::move(metric));
  } else if (!outranks(earlier->source, metric.source)) {
    *earlier = std::move(metric);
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
  trial.logs_from_zero |= report.logs_from_zero;
  for (const Metric& metric : report.metrics) {
    if (!objective || metric.name != objective->name) continue;
    trial.objective_curve.set(report.epoch, metric.value);
    if (report.epoch == trial.objective_curve.back().epoch) trial.objective_epoch_source = metric.source;
  }
}

void apply_step(Trial& trial, const StepFigure& figure) {
  const MetricSource source = figure.metric.source;
  if (outranks(trial.objective_step_source, source)) return;
  if (figure.supersedes)
    trial.objective_steps.erase_from(source == trial.objective_step_source ? figure.step : 0);
  trial.objective_step_source = source;
  trial.objective_steps.set(figure.step, figure.metric.value);
}

}  // namespace sweep
