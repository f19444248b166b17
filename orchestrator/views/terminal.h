#pragma once

#include <string>
#include <string_view>

namespace sweep {

enum class TextStyle { kBold, kFaint, kGood, kBad, kWarning, kAccent };

// What a file descriptor can display: its size, colour and Unicode. It may also be a pipe or a file. This
// class does not own the descriptor.
class Terminal {
 public:
  explicit Terminal(int fd);

  // Whether it is a terminal that understands cursor movement.
  bool is_interactive() const { return is_interactive_; }
  bool is_in_foreground() const;
  bool shows_unicode() const { return shows_unicode_; }

  // In characters. The size is 80 by 24 if it is unknown.
  int width() const;
  int height() const;

  // Wraps printable text between words to fit the width. For a pipe or a file, it stays on one line.
  std::string wrap(std::string_view text, std::string_view first_indent = "",
                   std::string_view indent = "") const;

  // Adds colour or weight. The text stays plain for a pipe or a file, and under NO_COLOR.
  std::string paint(TextStyle tone, std::string_view text) const;

 private:
  int fd_;
  bool is_interactive_;
  bool has_colour_;
  bool shows_unicode_ = false;
};

// Widths are in terminal columns, and the text must be printable. East Asian characters take two columns.
int display_width(std::string_view text);
std::string cut_to_width(std::string_view text, int width);  // ends with "..." if it was cut
std::string fit_to_width(std::string_view text, int width);  // cut, or padded

}  // namespace sweep
