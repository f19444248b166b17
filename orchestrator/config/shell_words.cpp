#include "orchestrator/config/shell_words.h"

#include <algorithm>
#include <utility>

namespace sweep {

std::optional<std::vector<std::string>> split_shell_words(std::string_view line) {
  std::vector<std::string> words;
  std::string word;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    const bool escapes =
        c == '\\' && i + 1 < line.size() && quote != '\'' &&
        (quote == 0 || std::string_view("\"\\$`\n").find(line[i + 1]) != std::string_view::npos);
    if (escapes) {
      if (line[++i] == '\n') continue;
      word += line[i];
    } else if (c == '#' && !in_word) {
      i = std::min(line.find('\n', i), line.size());
      continue;
    } else if (quote != 0 && c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (quote == 0 && (c == ' ' || c == '\t' || c == '\n')) {
      if (std::exchange(in_word, false)) words.push_back(std::exchange(word, {}));
      continue;
    } else {
      word += c;
    }
    in_word = true;
  }
  if (quote != 0) return std::nullopt;
  if (in_word) words.push_back(word);
  return words;
}

}  // namespace sweep
