#pragma once

#include <functional>

#include "orchestrator/analysis/finding.h"

namespace sweep {

using ProfileSource = std::function<EpochsProfile(const EpochRange&)>;

// Each line of the user's that has time of its own in either profile, the largest growth first. Both profiles
// must have samples.
std::vector<SlowLine> compare_lines(const EpochsProfile& normal, const EpochsProfile& slow);

// Sets the finding's `where`, and adds what has piled up to its evidence. It leaves alone a finding whose
// cause is in the machine, since every line is slower then.
void locate_slowdown(Finding& finding, const ProfileSource& profile_of);

}  // namespace sweep
