#pragma once

#include <cstdio>

#include "orchestrator/store/trial_list.h"

namespace sweep {

// Writes one trial's parameters and curves as an SVG file.
void write_trial_svg(const SweepReader& reader, const ListedTrial& trial, std::FILE* out);

}  // namespace sweep
