#pragma once

#include <cstdio>

#include "orchestrator/analysis/replication.h"
#include "orchestrator/store/sweep_reader.h"
#include "orchestrator/views/table.h"

namespace sweep {

// `reader` is for the leaders' own sweep. The warnings are only part of the JSON.
void write_comparison(const SweepReader& reader, const Comparison& comparison,
                      const std::vector<std::string>& warnings, Format format, std::FILE* out);

// The verdict, in a sentence or two.
std::string describe_verdict(const Comparison& comparison, int seeds);

}  // namespace sweep
