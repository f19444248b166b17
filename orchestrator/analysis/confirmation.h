#pragma once

#include "orchestrator/analysis/finding.h"
#include "orchestrator/model/timeline.h"

namespace sweep {

// The result of `sweep doctor --confirm`, which runs a slow trial again, alone, to see whether the script or
// the machine was the cause.
struct Confirmation {
  enum class Conclusion { kScript, kMachine, kUndecided, kNoSlowdown };

  Conclusion conclusion = Conclusion::kUndecided;
  double ratio = NAN;  // the slowdown in the rerun
  std::string text;
};
std::string_view name_of(Confirmation::Conclusion conclusion);

// The number of the last epoch that the rerun must reach.
std::int64_t epochs_to_confirm(const Timeline& original, const std::optional<Finding>& finding);

// Checks whether the finding shows in the rerun too. Without a finding, it compares the two runs' speeds.
Confirmation confirm(const Timeline& original, const std::optional<Finding>& finding, const Timeline& rerun);

}  // namespace sweep
