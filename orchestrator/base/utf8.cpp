#include "orchestrator/base/utf8.h"

#include <utf8proc.h>

namespace sweep {

Character decode_multibyte(std::string_view text) {
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t size =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
  if (size <= 0) return {kInvalidByte, 1};
  return {static_cast<char32_t>(code), static_cast<std::size_t>(size)};
}

bool is_valid_utf8(std::string_view text) {
  while (!text.empty()) {
    const Character character = first_character(text);
    if (character.code == kInvalidByte) return false;
    text.remove_prefix(character.size);
  }
  return true;
}

bool is_control(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x202A && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace sweep
