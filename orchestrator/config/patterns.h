#pragma once

#include <string>

namespace sweep {

// Why a `scrape` pattern cannot be used, with the mend. Empty when it can.
std::string problem_with_pattern(const std::string& pattern);

}  // namespace sweep
