#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace worker {

// Prints "sweep-worker: MESSAGE" on standard error, with control codes made visible.
void say(std::string_view message);

// Control codes and bytes that are not UTF-8, written as escapes.
std::string printable(std::string_view text);

// A user's text for a message: in quotes, and cut when long.
std::string in_quotes(std::string_view text);

// "a, b, c", cut after a dozen.
std::string listed(const std::vector<std::string>& names);

// The candidate that `word` is likely a typo of.
std::optional<std::string> closest(std::string_view word, const std::vector<std::string>& candidates);

std::u32string code_points(std::string_view text);

// One spelling for texts that look the same: accents composed, full-width forms and the minus sign as
// ASCII, invisible marks dropped, each run of blanks one space, none at the ends.
std::string tidy(std::string_view text);

std::string fold_case(std::string_view text);

// An environment variable, unless it is unset or empty.
std::optional<std::string> environment(const char* name);

}  // namespace worker
