#pragma once

#include <string>
#include <string_view>

namespace sweep {

// Drops escape sequences and control codes from a stream, so that a log cannot drive the reader's terminal.
// Line feeds, carriage returns and tabs stay.
class TerminalFilter {
 public:
  std::string feed(std::string_view bytes);

 private:
  enum class Mode { kText, kAfterEscape, kInSequence, kInString };

  bool passes(char32_t code);

  Mode mode_ = Mode::kText;
  std::string held_;  // the start of a character whose end is still to come
};

// The last lines of some output as a terminal would have left them, redrawn bars included.
std::string last_lines(std::string_view output, std::size_t count);

}  // namespace sweep
