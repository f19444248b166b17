#pragma once

#include <optional>
#include <string>
#include <vector>

#include "worker/cli/flag_values.h"

namespace worker {

// Parses the arguments, which exclude the program's name. For --help and --version it prints the answer on
// standard output and returns nothing. Throws InputError.
std::optional<FlagValues> parse_flags(const std::vector<std::string>& arguments);

}  // namespace worker
