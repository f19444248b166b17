#pragma once

#include <cairo.h>

#include <string>
#include <vector>

namespace sweep {

struct TextRun {
  cairo_font_face_t* font = nullptr;  // lives as long as the program
  std::string text;
};

// Splits printable text by the font that has each character: the built-in one, or else one of the system's.
// A character that none has is spelt out, as in "[U+4E2D]". Use it from one thread only.
std::vector<TextRun> split_by_font(std::string_view text);

}  // namespace sweep
