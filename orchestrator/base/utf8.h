#pragma once

#include <cstddef>
#include <string_view>

namespace sweep {

// One decoded code point.
struct Character {
  char32_t code;     // kInvalidByte if the text does not start with well-formed UTF-8.
  std::size_t size;  // In bytes. An invalid byte has size 1, so decoding resumes at the next byte.
};

inline constexpr char32_t kInvalidByte = 0x110000;
inline constexpr std::string_view kReplacementCharacter = "\uFFFD";

// The slow path of `first_character`.
Character decode_multibyte(std::string_view text);

// Decodes the first code point of `text`, which must not be empty. The ASCII case is inline because this is
// called for each character of a trial's output.
inline Character first_character(std::string_view text) {
  const auto byte = static_cast<unsigned char>(text.front());
  return byte < 0x80 ? Character{byte, 1} : decode_multibyte(text);
}

bool is_valid_utf8(std::string_view text);

// True for C0 and C1 control codes, DEL, and the bidirectional marks that make a terminal reorder text.
bool is_control(char32_t code);

}  // namespace sweep
