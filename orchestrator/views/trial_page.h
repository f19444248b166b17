#pragma once

#include <cstdio>

#include "orchestrator/store/sweep_reader.h"
#include "orchestrator/views/table.h"

namespace sweep {

// All that is known of one trial. As CSV, its epochs.
void write_trial(const SweepReader& reader, std::int64_t number, Format format, bool with_plots,
                 std::FILE* out);

}  // namespace sweep
