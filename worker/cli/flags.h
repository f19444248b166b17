#pragma once

#include <optional>
#include <string>
#include <vector>

#include "worker/cli/flag_values.h"

namespace worker {

// Sorts the arguments (without the program's name) by flag. Nothing when it has answered --help or
// --version on standard output. Throws InputError.
std::optional<FlagValues> read_flags(const std::vector<std::string>& arguments);

}  // namespace worker
