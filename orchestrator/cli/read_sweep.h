#pragma once

#include <functional>

#include "orchestrator/cli/command.h"
#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// Opens the chosen sweep for reading. `read` sees the data of one moment, even while the sweep runs.
void read_sweep(const CommonOptions& common, const std::function<void(const SweepReader&)>& read);

}  // namespace sweep
