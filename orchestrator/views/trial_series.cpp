#include "orchestrator/views/trial_series.h"

#include <algorithm>

#include "orchestrator/store/steps.h"

namespace sweep {

std::vector<Series> trial_metric_series(const SweepReader& reader, const Timeline& timeline) {
  constexpr std::size_t kMaxStepPoints = 2000;
  const std::int64_t trial = timeline.trial.value();
  std::vector<Series> all = metric_series(timeline);
  for (const std::string& name : names_shown_by_step(reader, trial)) {
    const auto by_epoch = std::ranges::find(all, name, &Series::name);
    Series& series = by_epoch == all.end() ? all.emplace_back() : *by_epoch;
    series = {name, load_step_curve(reader, trial, name, kMaxStepPoints).points, false, true};
  }
  // Among curves by step, a single epoch's values and its copy of the step number show nothing.
  if (std::ranges::any_of(all, &Series::is_by_step))
    std::erase_if(all, [](const Series& series) {
      return !series.is_by_step && (series.points.size() == 1 || series.name == "step");
    });
  return all;
}

}  // namespace sweep
