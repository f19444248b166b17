#pragma once

#include <cstdio>

#include "orchestrator/store/trial_list.h"

namespace sweep {

// One trial's parameters and curves, as SVG.
void write_trial_picture(const SweepReader& reader, const ListedTrial& trial, std::FILE* out);

}  // namespace sweep
