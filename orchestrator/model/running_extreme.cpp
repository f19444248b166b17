#include "orchestrator/model/running_extreme.h"

#include <algorithm>

namespace sweep {

RunningExtreme::RunningExtreme(const std::optional<Objective>& objective)
    : extreme_(objective ? extreme_named(objective->name) : std::nullopt), objective_(objective) {}

void RunningExtreme::add_to(EpochReport& report, const Curve& curve) {
  if (!extreme_) return;
  const auto find = [&](const std::string& name) {
    return std::ranges::find(report.metrics, name, &Metric::name);
  };
  if (find(objective_->name) != report.metrics.end()) return extreme_.reset();
  const auto reported = find(extreme_->metric);
  if (reported == report.metrics.end()) return;

  // Each fold has its own extreme.
  std::int64_t first_epoch = 0;
  if (objective_->averages_folds) {
    const auto later_fold = std::ranges::upper_bound(curve.fold_starts(), report.epoch);
    if (later_fold != curve.fold_starts().begin()) first_epoch = *std::prev(later_fold);
    if (report.starts_fold) first_epoch = report.epoch;
  }
  double value = reported->value;
  const auto earlier = curve.before(report.epoch);
  if (!earlier.empty() && earlier.back().epoch >= first_epoch &&
      is_better(extreme_->goal, earlier.back().value, value))
    value = earlier.back().value;
  report.metrics.push_back({objective_->name, value});
}

}  // namespace sweep
