#include "orchestrator/model/report_applier.h"

#include <utility>

namespace sweep {

void ReportApplier::apply(EpochReport& report, Trial& trial) {
  extreme_.add_to(report, trial);
  apply_report(trial, report, objective_);
}

void ReportApplier::apply(StepReport& report, Trial& trial) {
  if (!objective_) return;
  for (StepFigure& figure : std::exchange(report.figures, {})) {
    if (auto derived = extreme_.derive_from(figure, trial))
      apply_step(trial, report.figures.emplace_back(*derived));
    if (figure.metric.name == objective_->name) apply_step(trial, figure);
    report.figures.push_back(std::move(figure));
  }
}

}  // namespace sweep
