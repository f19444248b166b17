#pragma once

#include "orchestrator/config/diagnostics.h"
#include "orchestrator/config/node.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep {

// Reads `capture`.
std::vector<MetricSource> read_capture(const Node& node, const Diagnostics& diagnostics);

// Whether `profile` asks for Python's stacks to be sampled.
bool read_profile(const Node& node, const Diagnostics& diagnostics);

// Returns an error message for an entry of `metric_files` that cannot work, or else an empty text. `spec`
// must have its space, `jobs` and `cwd`.
std::string problem_with_metric_file(const std::string& path, const SweepSpec& spec);

}  // namespace sweep
