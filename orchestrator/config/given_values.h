#pragma once

#include "orchestrator/model/space.h"

namespace sweep {

// Values that the user gave for some parameters.
struct GivenValues {
  Fields values;                     // by dotted name
  std::vector<std::string> outside;  // "lr=0.5", for each that the space lacks
};

// Returns a message if it cannot be added.
std::string add_given_value(const std::string& name, const Value& value, const Space& space,
                            GivenValues& given);

// Reads the NAME=VALUE words of `sweep add`. Throws UsageError.
GivenValues read_assignments(const std::vector<std::string>& words, const Space& space);

}  // namespace sweep
