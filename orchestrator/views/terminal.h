#pragma once

#include <string>
#include <string_view>

namespace sweep {

enum class Tone { kBold, kFaint, kGood, kBad, kWarning, kAccent };

// What is at the other end of a descriptor.
class Terminal {
 public:
  explicit Terminal(int fd);

  // It understands cursor movement.
  bool is_interactive() const { return is_interactive_; }
  bool is_in_foreground() const;
  bool shows_unicode() const { return shows_unicode_; }

  int width() const;
  int height() const;

  // Breaks printable text between words to fit the width. Into a pipe it stays one line.
  std::string fold(std::string_view text, std::string_view first_indent = "",
                   std::string_view indent = "") const;

  // Plain into a pipe, and under NO_COLOR.
  std::string paint(Tone tone, std::string_view text) const;

 private:
  int fd_;
  bool is_interactive_;
  bool has_colour_;
  bool shows_unicode_ = false;
};

// For printable text. East Asian characters take two columns.
int display_width(std::string_view text);
std::string cut_to_width(std::string_view text, int width);
std::string fit_to_width(std::string_view text, int width);  // cut, or padded

}  // namespace sweep
