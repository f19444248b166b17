#include "orchestrator/views/figure/fonts.h"

#include <cairo-ft.h>
#include <fmt/format.h>

#include <map>
#include <memory>

#include "orchestrator/base/error.h"
#include "orchestrator/base/utf8.h"

// A cluster's login node often has no fonts, and a figure should look the same everywhere.
asm(".pushsection .rodata\n"
    "cleansweep_font_begin: .incbin \"" CLEANSWEEP_FONT
    "\"\n"
    "cleansweep_font_end:\n"
    ".popsection");
extern "C" __attribute__((visibility("hidden"))) const FT_Byte cleansweep_font_begin[],
    cleansweep_font_end[];  // NOLINT

namespace sweep {
namespace {

class Fonts {
 public:
  Fonts() {
    const auto size = reinterpret_cast<std::intptr_t>(cleansweep_font_end) -
                      reinterpret_cast<std::intptr_t>(cleansweep_font_begin);
    if (FT_Init_FreeType(&library_) != 0 ||
        FT_New_Memory_Face(library_, cleansweep_font_begin, size, 0, &face_) != 0)
      throw EnvironmentError("cannot load the font for figures");
    built_in_ = cairo_ft_font_face_create_for_ft_face(face_, 0);
  }

  cairo_font_face_t* built_in() const { return built_in_; }

  // Null if there is none.
  cairo_font_face_t* font_with(char32_t code) {
    if (FT_Get_Char_Index(face_, code) != 0) return built_in_;
    const auto [entry, is_new] = system_fonts_.try_emplace(code);
    if (is_new) entry->second = find_system_font(code);
    return entry->second;
  }

 private:
  static cairo_font_face_t* find_system_font(char32_t code) {
    using Pattern = std::unique_ptr<FcPattern, decltype(&FcPatternDestroy)>;
    const std::string name =
        fmt::format("sans-serif:scalable=true:charset={:x}", static_cast<std::uint32_t>(code));
    const Pattern wanted(FcNameParse(reinterpret_cast<const FcChar8*>(name.c_str())), FcPatternDestroy);
    FcConfigSubstitute(nullptr, wanted.get(), FcMatchPattern);
    FcDefaultSubstitute(wanted.get());
    FcResult result{};
    const Pattern found(FcFontMatch(nullptr, wanted.get(), &result), FcPatternDestroy);
    FcCharSet* characters = nullptr;
    if (!found || FcPatternGetCharSet(found.get(), FC_CHARSET, 0, &characters) != FcResultMatch ||
        FcCharSetHasChar(characters, code) == 0)
      return nullptr;
    return cairo_ft_font_face_create_for_pattern(found.get());
  }

  FT_Library library_ = nullptr;
  FT_Face face_ = nullptr;
  cairo_font_face_t* built_in_ = nullptr;
  std::map<char32_t, cairo_font_face_t*> system_fonts_;
};

}  // namespace

std::vector<TextRun> split_by_font(std::string_view text) {
  static Fonts& fonts = *new Fonts;  // never freed, since Cairo's caches keep using it
  std::vector<TextRun> runs;
  while (!text.empty()) {
    const auto [code, size] = first_character(text);
    cairo_font_face_t* own = fonts.font_with(code);
    cairo_font_face_t* font = own != nullptr ? own : fonts.built_in();
    if (runs.empty() || runs.back().font != font) runs.push_back({font});
    runs.back().text += own != nullptr ? std::string(text.substr(0, size))
                                       : fmt::format("[U+{:04X}]", static_cast<std::uint32_t>(code));
    text.remove_prefix(size);
  }
  return runs;
}

}  // namespace sweep
