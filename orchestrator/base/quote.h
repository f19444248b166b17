#pragma once

// Keeps users' text as text, wherever it goes next.

#include <string>
#include <string_view>
#include <vector>

namespace sweep {

// For a terminal: control codes and broken UTF-8 become visible escapes.
std::string printable(std::string_view text);
std::string printable_lines(std::string_view text);  // keeps the line breaks

// For a message: in single quotes, printable, and cut when long.
std::string in_quotes(std::string_view text);

std::string markup_text(std::string_view text);  // printable, for HTML and XML
std::string json_quote(std::string_view text);
std::string python_quote(std::string_view text);
std::string double_quoted(std::string_view text);  // an SQL identifier, or a CSV cell

// What to paste into a shell to get these words.
std::string shell_word(std::string_view word);
std::string shell_line(const std::vector<std::string>& words);

}  // namespace sweep
