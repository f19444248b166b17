#pragma once

#include <cstdio>

#include "orchestrator/report/table.h"
#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// All that is known of one trial. As CSV, its epochs.
void write_trial(const SweepReader& reader, std::int64_t number, Format format, bool with_plots,
                 std::FILE* out);

}  // namespace sweep
