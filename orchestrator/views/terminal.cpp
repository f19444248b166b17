#include "orchestrator/views/terminal.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cwchar>
#include <utility>

#include "orchestrator/base/environment.h"
#include "orchestrator/base/text.h"
#include "orchestrator/base/utf8.h"

namespace sweep {
namespace {

winsize size_of(int fd) {
  winsize size{};
  if (::ioctl(fd, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return {.ws_row = 24, .ws_col = 80};
  return size;
}

int columns_of(char32_t code) {
  if (code < 0x300) return 1;
  static const bool kHasLocale = std::setlocale(LC_CTYPE, "C.UTF-8") != nullptr;
  const int columns = kHasLocale ? ::wcwidth(static_cast<wchar_t>(code)) : -1;
  return columns < 0 ? 1 : columns;
}

}  // namespace

Terminal::Terminal(int fd)
    : fd_(fd),
      is_interactive_(::isatty(fd) != 0 && environment_variable("TERM") != "dumb"),
      has_colour_(is_interactive_ && environment_variable("NO_COLOR").value_or("").empty()) {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const std::string locale = lowercase(environment_variable(name).value_or(""));
    if (locale.empty()) continue;
    shows_unicode_ = locale.find("utf") != std::string::npos;
    break;
  }
}

bool Terminal::is_in_foreground() const {
  const pid_t foreground = ::tcgetpgrp(fd_);
  return foreground < 0 || foreground == ::getpgrp();
}

int Terminal::width() const {
  return size_of(fd_).ws_col;
}

int Terminal::height() const {
  return size_of(fd_).ws_row;
}

std::string Terminal::wrap(std::string_view text, std::string_view first_indent,
                           std::string_view indent) const {
  constexpr int kMaxLineWidth = 110;
  std::string wrapped(first_indent);
  if (!is_interactive_) return wrapped.append(text);
  const int max_width = std::min(width() - 1, kMaxLineWidth);
  int column = display_width(first_indent);
  for (bool is_first = true; const std::string_view word : split(text, ' ')) {
    if (!std::exchange(is_first, false)) {
      const bool fits = column + 1 + display_width(word) <= max_width;
      wrapped += fits ? " " : "\n" + std::string(indent);
      column = fits ? column + 1 : display_width(indent);
    }
    wrapped += word;
    column += display_width(word);
  }
  return wrapped;
}

std::string Terminal::paint(TextStyle tone, std::string_view text) const {
  constexpr std::array kCodes = {1, 2, 32, 31, 33, 36};
  if (!has_colour_ || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<std::size_t>(tone)], text);
}

int display_width(std::string_view text) {
  int width = 0;
  while (!text.empty()) {
    const Character character = first_character(text);
    width += columns_of(character.code);
    text.remove_prefix(character.size);
  }
  return width;
}

std::string fit_to_width(std::string_view text, int width) {
  std::string fitted = cut_to_width(text, width);
  return fitted.append(static_cast<std::size_t>(std::max(0, width - display_width(fitted))), ' ');
}

std::string cut_to_width(std::string_view text, int width) {
  constexpr std::string_view kEllipsis = "...";
  if (display_width(text) <= width) return std::string(text);
  std::size_t end = 0;
  for (int left = width - static_cast<int>(kEllipsis.size());;) {
    const Character character = first_character(text.substr(end));
    left -= columns_of(character.code);
    if (left < 0) break;
    end += character.size;
  }
  return std::string(text.substr(0, end))
      .append(kEllipsis.substr(0, static_cast<std::size_t>(std::max(0, width))));
}

}  // namespace sweep
