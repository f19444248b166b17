#pragma once

#include "orchestrator/config/node.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep {

// Reads `start_with`, `learn_from` and `time_budget`. The space, the method and the seed must have been read.
void read_steering(const Node& root, SweepSpec& spec, Diagnostics& diagnostics);

// Values that the user gave for some parameters.
struct GivenValues {
  Fields values;                     // by dotted name
  std::vector<std::string> outside;  // "lr=0.5", for each that the space lacks
};

// Reads the NAME=VALUE words of `sweep add`. Throws UsageError.
GivenValues read_assignments(const std::vector<std::string>& words, const Space& space);

}  // namespace sweep
