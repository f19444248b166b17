#include "orchestrator/config/yaml_hints.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "orchestrator/base/text.h"

namespace sweep {
namespace {

constexpr auto kNotFound = std::string_view::npos;

// A rough scan of one line. It need not be exact, since it runs only after the real parser rejected the text.
std::optional<SyntaxHint> find_mistake(std::string_view line, Location where,
                                       std::vector<SyntaxHint>& open_brackets) {
  if (line.starts_with("```"))
    return SyntaxHint{{where.line, 1, where.override_index}, "this line is Markdown, not YAML; remove it"};
  char quote = 0;
  Location quote_start;
  for (std::size_t i = 0; i < line.size(); ++i) {
    where.column = static_cast<int>(i) + 1;
    const char c = line[i];
    const bool starts_word = i == 0 || std::string_view(" [{,").find(line[i - 1]) != kNotFound;
    if (quote != 0) {
      if (c == '\\' && quote == '"') ++i;
      if (c == quote) quote = 0;
    } else if (c == '#' && starts_word) {
      break;
    } else if ((c == '"' || c == '\'') && starts_word) {
      quote = c;
      quote_start = where;
    } else if (c == '$' && line.substr(i).starts_with("${") && !open_brackets.empty()) {
      return SyntaxHint{where, "inside [ ] or { }, YAML needs quotes around a macro: \"${...}\""};
    } else if (c == '[' || c == '{') {
      open_brackets.push_back(
          {where, fmt::format("this '{}' is never closed; add its '{}'", c, c == '[' ? ']' : '}')});
    } else if ((c == ']' || c == '}') && !open_brackets.empty()) {
      open_brackets.pop_back();
    }
  }
  if (quote != 0) return SyntaxHint{quote_start, "this quote is never closed; add the closing one"};
  return std::nullopt;
}

}  // namespace

SyntaxHint hint_for_syntax_error(std::string_view text, Location reported,
                                 const std::string& parser_message) {
  const std::vector<std::string_view> lines = split(text, '\n');
  reported.line = std::clamp(reported.line, 1, static_cast<int>(lines.size()));
  if (parser_message.find("escape") != kNotFound || parser_message.find("hex") != kNotFound) {
    return {reported, "a backslash inside double quotes starts an escape; use single quotes"};
  }
  if (parser_message.find("anchor") != kNotFound || parser_message.find("alias") != kNotFound) {
    return {reported,
            "a value that starts with * or & is a YAML alias or anchor, and this one names nothing; put it "
            "in quotes"};
  }
  std::vector<SyntaxHint> open_brackets;
  Location where = reported;
  where.line = 0;
  for (const std::string_view line : lines) {
    if (++where.line > reported.line && open_brackets.empty()) break;
    if (auto hint = find_mistake(line, where, open_brackets)) return *hint;
  }
  if (!open_brackets.empty()) return open_brackets.back();
  return {
      reported,
      fmt::format("this is not valid YAML ({}); check the indentation, put a space after each key's colon, "
                  "and quote values that hold ': '",
                  parser_message)};
}

}  // namespace sweep
