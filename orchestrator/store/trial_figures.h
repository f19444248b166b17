#pragma once

#include "orchestrator/model/trial_figures.h"
#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// The first and the last few hundred of the current, completed trials. Only those that share their objective
// with another have curves, and if there are none such, nothing is returned.
std::vector<TrialFigures> load_trials_with_ties(const SweepReader& reader);

}  // namespace sweep
