#pragma once

#include <cstdio>

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// The sweep as a timeline, in the JSON trace format that Perfetto and Chrome open: a lane for each job,
// with attempts, their epochs and their phases nested in it, and counters for what they used.
void write_trace(const SweepReader& reader, std::FILE* out);

}  // namespace sweep
