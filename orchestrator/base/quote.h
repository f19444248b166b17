#pragma once

// Escapes untrusted text so that a terminal, a shell or a parser cannot take it for a command or for syntax.

#include <string>
#include <string_view>
#include <vector>

namespace sweep {

// For a terminal: replaces control codes and invalid UTF-8 with visible escapes.
std::string printable(std::string_view text);
std::string printable_lines(std::string_view text);  // The same, but keeps line feeds.

// For a message: printable, in single quotes, and truncated if it is long.
std::string in_quotes(std::string_view text);

std::string markup_text(std::string_view text);  // Printable, and escaped for HTML and XML.
std::string json_quote(std::string_view text);
std::string python_quote(std::string_view text);
std::string double_quoted(std::string_view text);  // For an SQL identifier or a CSV cell.

// Quotes words, where needed, so that they can be pasted into a shell.
std::string shell_word(std::string_view word);
std::string shell_line(const std::vector<std::string>& words);

}  // namespace sweep
