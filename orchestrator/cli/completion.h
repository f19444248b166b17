#pragma once

#include <string>
#include <vector>

namespace sweep {

// The shells' completion scripts call `sweep` with this as its first argument.
inline constexpr const char* kCompleteFlag = "--complete";

// Prints what the last word could become, a line each, with a tab before any description.
// Returns 1 when the shell should offer files instead.
int print_completions(std::vector<std::string> words);

}  // namespace sweep
