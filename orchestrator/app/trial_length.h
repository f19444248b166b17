#pragma once

// Guesses from parameters' names how long a trial trains.

#include "orchestrator/app/first_reports.h"

namespace sweep {

// Whether a parameter, such as `epochs` or `patience`, is unlikely to change the first epoch.
bool acts_only_later(const std::string& parameter);

// How long the whole trial would have taken. Nothing if its number of epochs or steps is not known.
std::optional<Seconds> estimate_trial_seconds(const Space& space, const FirstReports& reports);

}  // namespace sweep
