#pragma once

#include <string>
#include <string_view>

namespace sweep {

// Removes escape sequences and control codes from a stream, so that printing a log cannot control the
// terminal. Line feeds, carriage returns and tabs are kept, and invalid UTF-8 becomes U+FFFD.
class TerminalFilter {
 public:
  // Filters the next chunk. A chunk may end in the middle of a character or an escape sequence.
  std::string feed(std::string_view bytes);

 private:
  enum class Mode { kText, kAfterEscape, kInSequence, kInString };

  // Updates the mode for the next character, and returns whether to keep that character.
  bool advance(char32_t code);

  Mode mode_ = Mode::kText;
  std::string pending_;  // The first bytes of a character that the next chunk will complete.
};

// The last `count` non-blank lines of `output`, filtered. Of a line that was redrawn with carriage returns,
// such as a progress bar, only the final version is kept.
std::string last_lines(std::string_view output, std::size_t count);

}  // namespace sweep
