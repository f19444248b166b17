#pragma once

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// Failed trials whose errors differ at most in their numbers.
struct FailureGroup {
  std::string error;  // the first trial's
  std::vector<std::int64_t> trials;
};

// The largest group comes first. Without `with_output`, errors are only what `sweep` saw, such as the exit
// status, and hold nothing that a trial printed.
std::vector<FailureGroup> group_failures(const SweepReader& reader, bool with_outdated,
                                         bool with_output = true);

}  // namespace sweep
