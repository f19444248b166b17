#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sweep {

// Splits a line into words, honouring quotes, backslashes and comments as a shell does, but expands nothing.
// Returns nullopt if a quote is not closed.
std::optional<std::vector<std::string>> split_shell_words(std::string_view line);

}  // namespace sweep
