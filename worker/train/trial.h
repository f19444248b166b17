#pragma once

#include "worker/train/options.h"

namespace worker {

// Loads the data, trains, and prints each epoch's line on standard output.
// Throws InputError and EnvironmentError.
void run_trial(const Options& options);

}  // namespace worker
