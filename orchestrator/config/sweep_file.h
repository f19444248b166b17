#pragma once

#include <string>
#include <vector>

#include "orchestrator/config/diagnostics.h"
#include "orchestrator/config/program.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep {

// A validated sweep file, with the program that it names on this machine.
struct LoadedSweep {
  SweepSpec spec;
  Program program;
  std::vector<std::string> warnings;
};

// Parses and validates a sweep file. Throws LocatedError at the first mistake.
LoadedSweep load_sweep(const SweepSource& source, Purpose purpose);

// Says why the name is invalid. Returns an empty text for a valid one.
std::string problem_with_sweep_name(const std::string& name);

}  // namespace sweep
