#pragma once

#include "worker/cli/flag_values.h"
#include "worker/train/options.h"

namespace worker {

// Checks the flags, and fills in the rest from the environment and the defaults. Throws InputError.
Options make_options(const FlagValues& flags);

}  // namespace worker
