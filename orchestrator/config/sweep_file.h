#pragma once

#include <string>
#include <vector>

#include "orchestrator/config/diagnostics.h"
#include "orchestrator/config/program.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep {

struct LoadedSweep {
  SweepSpec spec;
  Program program;
  std::vector<std::string> warnings;
};

// Checks a sweep file. Throws LocatedError at the first mistake.
LoadedSweep load_sweep(const SweepSource& source, Purpose purpose);

// Empty for a name that will do.
std::string problem_with_sweep_name(const std::string& name);

}  // namespace sweep
