#include "orchestrator/base/quote.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "orchestrator/base/text.h"
#include "orchestrator/base/utf8.h"

namespace sweep {
namespace {

enum class Dialect { kPython, kJson };

// Writes control codes as escapes, and puts a backslash before each character in `special`.
std::string escape(std::string_view text, std::string_view special, Dialect dialect) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const auto [code, size] = first_character(text);
    if (code == kInvalidByte) {
      out += dialect == Dialect::kJson ? std::string(kReplacementCharacter)
                                       : fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    } else if (code == '\n' || code == '\r' || code == '\t') {
      out += code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t";
    } else if (is_control(code)) {
      const auto number = static_cast<unsigned>(code);
      out += dialect == Dialect::kPython && code < 0x80 ? fmt::format("\\x{:02x}", number)
                                                        : fmt::format("\\u{:04x}", number);
    } else {
      if (special.find(text[0]) != std::string_view::npos) out += '\\';
      out += text.substr(0, size);
    }
    text.remove_prefix(size);
  }
  return out;
}

std::string enclose(std::string_view text, char quote, std::string_view escaped_quote) {
  std::string out(1, quote);
  for (const char& c : text) out += c == quote ? escaped_quote : std::string_view(&c, 1);
  return out + quote;
}

}  // namespace

std::string printable(std::string_view text) {
  return escape(text, "", Dialect::kPython);
}

std::string printable_lines(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) lines.push_back(printable(line));
  return join(lines, "\n");
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kMaxBytes = 120;
  std::size_t end = 0;
  while (end < std::min(text.size(), kMaxBytes)) end += first_character(text.substr(end)).size;
  return fmt::format("'{}{}'", printable(text.substr(0, end)), end < text.size() ? "..." : "");
}

std::string markup_text(std::string_view text) {
  const std::string visible = printable(text);
  std::string markup;
  for (std::string_view rest = visible; !rest.empty();) {
    const auto [code, size] = first_character(rest);
    if (std::string_view("&<>\"'").find(rest.front()) != std::string_view::npos) {
      markup += fmt::format("&#{};", static_cast<int>(code));
    } else {
      // XML forbids these two code points, even as numeric character references.
      markup += code == 0xFFFE || code == 0xFFFF ? kReplacementCharacter : rest.substr(0, size);
    }
    rest.remove_prefix(size);
  }
  return markup;
}

std::string json_quote(std::string_view text) {
  return '"' + escape(text, "\"\\", Dialect::kJson) + '"';
}

std::string python_quote(std::string_view text) {
  const bool prefers_double =
      text.find('\'') != std::string_view::npos && text.find('"') == std::string_view::npos;
  const char quote = prefers_double ? '"' : '\'';
  return quote + escape(text, prefers_double ? "\\" : "'\\", Dialect::kPython) + quote;
}

std::string double_quoted(std::string_view text) {
  return enclose(text, '"', "\"\"");
}

std::string shell_word(std::string_view word) {
  const auto is_plain = [](unsigned char c) {
    return (c < 0x80 && std::isalnum(c) != 0) ||
           std::string_view("_-+=.,/:@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  if (printable(word) != word) return "$'" + escape(word, "'\\", Dialect::kPython) + "'";
  return enclose(word, '\'', "'\\''");
}

std::string shell_line(const std::vector<std::string>& words) {
  std::vector<std::string> quoted(words.size());
  std::ranges::transform(words, quoted.begin(), shell_word);
  return join(quoted, " ");
}

}  // namespace sweep
