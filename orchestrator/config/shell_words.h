#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sweep {

// Splits at blanks, honouring quotes, backslashes and comments as a shell does, and expands nothing.
// Nothing when a quote is left open.
std::optional<std::vector<std::string>> split_shell_words(std::string_view line);

}  // namespace sweep
