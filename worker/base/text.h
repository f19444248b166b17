#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace worker {

// Prints "sweep-worker: MESSAGE" on standard error, with control codes made visible.
void print_message(std::string_view message);

// Replaces control codes, invisible format characters and invalid UTF-8 with visible escapes.
std::string printable(std::string_view text);

// For a message: printable, in single quotes, and truncated if it is long.
std::string in_quotes(std::string_view text);

// Returns "'a', 'b', 'c'". After 12 names it only says how many more there are.
std::string quoted_list(const std::vector<std::string>& names);

// The candidate of which `word` is probably a typo or an abbreviation.
std::optional<std::string> closest_match(std::string_view word, const std::vector<std::string>& candidates);

// Decodes UTF-8. Each invalid byte becomes U+FFFD.
std::u32string code_points(std::string_view text);

// Makes strings that look the same compare equal. It composes accents, turns full-width forms and the minus
// sign into ASCII, removes invisible marks, collapses each run of whitespace to a space, and trims the ends.
std::string normalise_text(std::string_view text);

// Applies Unicode case folding, for comparisons that ignore letter case.
std::string fold_case(std::string_view text);

// The value of an environment variable, or nothing if it is unset or empty.
std::optional<std::string> nonempty_variable(const char* name);

}  // namespace worker
