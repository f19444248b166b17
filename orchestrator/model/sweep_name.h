#pragma once

// How messages refer to a sweep. Many are named after the file sweep.yaml, and "sweep 'sweep'" reads badly.

#include <string>

#include "orchestrator/base/quote.h"

namespace sweep {

// Within a sentence: "sweep 'units'", or "this sweep".
inline std::string sweep_called(const std::string& name) {
  return name == "sweep" ? "this sweep" : "sweep " + in_quotes(name);
}

// To start a sentence: "units", or "The sweep".
inline std::string sweep_as_subject(const std::string& name) {
  return name == "sweep" ? "The sweep" : name;
}

}  // namespace sweep
