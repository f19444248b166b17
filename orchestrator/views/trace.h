#pragma once

#include <cstdio>

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// Writes the sweep in the JSON trace format that Perfetto and Chrome open. Attempts that ran at the same time
// get separate lanes. Each holds its epochs and their phases, with counters for resource usage.
void write_trace(const SweepReader& reader, std::FILE* out);

}  // namespace sweep
