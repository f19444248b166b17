#include "orchestrator/base/terminal_filter.h"

#include <algorithm>
#include <vector>

#include "orchestrator/base/text.h"
#include "orchestrator/base/utf8.h"

namespace sweep {

std::string TerminalFilter::feed(std::string_view bytes) {
  constexpr char kEscape = '\x1b';
  pending_ += bytes;
  std::string out;
  std::string_view rest = pending_;
  while (!rest.empty()) {
    const auto [code, size] = first_character(rest);
    const bool may_be_incomplete =
        rest.size() < 4 && std::ranges::all_of(rest, [](unsigned char c) { return c >= 0x80; });
    if (code == kInvalidByte && may_be_incomplete) break;
    if (code == kEscape) {
      mode_ = Mode::kAfterEscape;
    } else if (advance(code)) {
      out += code == kInvalidByte ? kReplacementCharacter : rest.substr(0, size);
    }
    rest.remove_prefix(size);
  }
  pending_ = std::string(rest);
  return out;
}

bool TerminalFilter::advance(char32_t code) {
  if (code == '\n') mode_ = Mode::kText;
  switch (mode_) {
    case Mode::kText:
      return !is_control(code) || code == '\n' || code == '\r' || code == '\t';
    case Mode::kAfterEscape:
      mode_ = code == '[' || code == '('   ? Mode::kInSequence
              : code == ']' || code == 'P' ? Mode::kInString
                                           : Mode::kText;
      break;
    case Mode::kInSequence:
      if (code >= '@') mode_ = Mode::kText;
      break;
    case Mode::kInString:
      if (code == '\a') mode_ = Mode::kText;
      break;
  }
  return false;
}

std::string last_lines(std::string_view output, std::size_t count) {
  const std::string text = TerminalFilter().feed(output);
  std::vector<std::string> lines;
  for (std::string_view line : split(text, '\n')) {
    if (trim(line).empty()) continue;
    line = line.substr(0, line.find_last_not_of("\r ") + 1);
    std::ranges::replace(lines.emplace_back(line.substr(line.rfind('\r') + 1)), '\t', ' ');
  }
  if (lines.size() > count) lines.erase(lines.begin(), lines.end() - static_cast<std::ptrdiff_t>(count));
  return join(lines, "\n");
}

}  // namespace sweep
