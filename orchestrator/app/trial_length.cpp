#include "orchestrator/app/trial_length.h"

#include <re2/re2.h>

namespace sweep {
namespace {

std::optional<double> count_among(const Fields& parameters, const RE2& name) {
  for (const auto& [key, value] : parameters) {
    if (value.is_number() && value.real() > 0 && RE2::PartialMatch(key, name)) return value.real();
  }
  return std::nullopt;
}

}  // namespace

bool acts_only_later(const std::string& parameter) {
  static const RE2 kLater(
      R"((?i)epochs|steps|iters|patience|milestones|step_size|gamma|sched|min_lr|workers|_every|interval)");
  return RE2::PartialMatch(parameter, kLater);
}

std::optional<Seconds> estimate_trial_seconds(const Space& space, const FirstReports& reports) {
  static const RE2 kEpochs(R"((?i)(^|\.)((n|num|max|total|train|num[_-]train)[_-]?)?epochs$)");
  static const RE2 kSteps(R"((?i)(^|\.)((n|num|max|total|train)[_-]?)?(steps|iters|iterations|timesteps)$)");
  static const RE2 kPrintedEpochs(R"((?i)epoch[ :\[]*\d+ *(?:/|of) *(\d+))", RE2::Latin1);
  if (!reports.failure.empty()) return std::nullopt;
  if (reports.has_completed) return reports.exit.seconds;
  const Fields parameters = space.flatten(reports.trial.point);
  const Seconds startup = reports.exit.likely_startup;
  const auto steps = count_among(parameters, kSteps);
  if (steps && reports.step_seconds > 0) return startup + *steps * *reports.step_seconds;
  std::optional<double> epochs = count_among(parameters, kEpochs);
  if (double printed = 0; !epochs && RE2::PartialMatch(reports.log, kPrintedEpochs, &printed))
    epochs = printed;
  if (!epochs || !reports.epoch_seconds) return std::nullopt;
  return std::max(reports.exit.seconds, startup + *epochs * *reports.epoch_seconds);
}

}  // namespace sweep
