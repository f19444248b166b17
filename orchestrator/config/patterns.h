#pragma once

#include <string>

namespace sweep {

// Says why a `scrape` pattern cannot be used, and how to fix it. Returns an empty text for a valid pattern.
std::string problem_with_pattern(const std::string& pattern);

}  // namespace sweep
