#pragma once

#include "orchestrator/analysis/finding.h"
#include "orchestrator/model/timeline.h"

namespace sweep {

// What a second run of a trial, alone, says about a slowdown of the first.
struct Confirmation {
  enum class Culprit { kScript, kMachine, kUndecided, kNoSlowdown };

  Culprit culprit = Culprit::kUndecided;
  double ratio = NAN;  // of the rerun
  std::string text;
};
std::string_view name_of(Confirmation::Culprit culprit);

// How far the rerun must go.
std::int64_t epochs_to_confirm(const Timeline& original, const std::optional<Finding>& finding);

// Without a finding, it compares the two runs' speeds.
Confirmation confirm(const Timeline& original, const std::optional<Finding>& finding, const Timeline& rerun);

}  // namespace sweep
