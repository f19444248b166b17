#pragma once

#include <cstddef>
#include <string_view>

namespace sweep {

struct Character {
  char32_t code;     // kInvalidByte when the text does not start with well-formed UTF-8
  std::size_t size;  // in bytes, at least 1
};

inline constexpr char32_t kInvalidByte = 0x110000;
inline constexpr std::string_view kReplacementCharacter = "\uFFFD";

// `text` must not be empty.
Character first_character(std::string_view text);

bool is_valid_utf8(std::string_view text);

// C0, DEL, C1, and the marks that make a terminal reorder text.
bool is_control(char32_t code);

}  // namespace sweep
