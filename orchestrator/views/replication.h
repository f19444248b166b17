#pragma once

#include <cstdio>

#include "orchestrator/analysis/replication.h"
#include "orchestrator/store/sweep_reader.h"
#include "orchestrator/views/table.h"

namespace sweep {

// `reader` is for the leaders' own sweep. For JSON, print `comparison_fields` instead.
void write_comparison(const SweepReader& reader, const Comparison& comparison, Format format, std::FILE* out);
Fields comparison_fields(const SweepReader& reader, const Comparison& comparison, int seeds,
                         const std::vector<std::string>& warnings);

// The verdict, in a sentence or two.
std::string describe_verdict(const Comparison& comparison, int seeds);

}  // namespace sweep
