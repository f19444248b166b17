#include "worker/base/text.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "orchestrator/base/environment.h"
#include "orchestrator/base/text.h"
#include "orchestrator/base/utf8.h"

namespace worker {
namespace {

constexpr std::size_t kMaxQuotedLength = 60;
constexpr std::size_t kMaxListedNames = 12;

// Removes the first character from `text`. Returns its code point, or kInvalidByte, and its bytes.
std::pair<char32_t, std::string_view> take_character(std::string_view& text) {
  const auto [code, size] = sweep::first_character(text);
  const std::string_view bytes = text.substr(0, size);
  text.remove_prefix(size);
  return {code, bytes};
}

utf8proc_category_t category_of(char32_t code) {
  return utf8proc_category(static_cast<utf8proc_int32_t>(code));
}

bool is_blank(char32_t code) {
  if (code < 0x80) return code <= ' ' || code == 0x7f;
  const utf8proc_category_t category = category_of(code);
  return category == UTF8PROC_CATEGORY_ZS || category == UTF8PROC_CATEGORY_ZL ||
         category == UTF8PROC_CATEGORY_ZP || category == UTF8PROC_CATEGORY_CC;
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

std::string map_unicode(std::string_view text, int options) {
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &mapped,
                   static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<void, void (*)(void*)> owner(mapped, std::free);
  return size < 0 ? std::string(text) : std::string(reinterpret_cast<const char*>(mapped), size);
}

}  // namespace

void print_message(std::string_view message) {
  std::fputs(fmt::format("sweep-worker: {}\n", printable(message)).c_str(), stderr);
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto [code, bytes] = take_character(text);
    if (code == sweep::kInvalidByte) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes.front()));
    } else if (const auto category = category_of(code);
               category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF) {
      shown += fmt::format("\\u{:04x}", static_cast<unsigned>(code));
    } else {
      shown += bytes;
    }
  }
  return shown;
}

std::string in_quotes(std::string_view text) {
  std::string_view rest = text;
  for (std::size_t i = 0; i < kMaxQuotedLength && !rest.empty(); ++i) take_character(rest);
  return fmt::format("'{}{}'", printable(text.substr(0, text.size() - rest.size())),
                     rest.empty() ? "" : "...");
}

std::string quoted_list(const std::vector<std::string>& names) {
  std::string list;
  for (std::size_t i = 0; i < std::min(names.size(), kMaxListedNames); ++i) {
    list += (i == 0 ? "" : ", ") + in_quotes(names[i]);
  }
  if (names.size() > kMaxListedNames) list += fmt::format(" and {} more", names.size() - kMaxListedNames);
  return list;
}

std::optional<std::string> closest_match(std::string_view word, const std::vector<std::string>& candidates) {
  if (word.size() > kMaxQuotedLength) return std::nullopt;
  std::optional<std::string> best;
  std::size_t best_distance = word.size() / 3 + 2;
  for (const std::string& candidate : candidates) {
    const bool abbreviates = word.size() >= 3 && candidate.starts_with(word);
    const std::size_t distance =
        abbreviates ? 1 : sweep::edit_distance(fold_case(word), fold_case(candidate));
    if (distance < std::min(best_distance, word.size())) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

std::u32string code_points(std::string_view text) {
  std::u32string codes;
  while (!text.empty()) {
    const char32_t code = take_character(text).first;
    codes += code == sweep::kInvalidByte ? U'\ufffd' : code;
  }
  return codes;
}

std::string normalise_text(std::string_view text) {
  constexpr char32_t kFullWidthShift = U'！' - U'!';
  std::string normalised;
  while (!text.empty()) {
    const auto [code, bytes] = take_character(text);
    if (is_blank(code)) {
      if (!normalised.empty() && normalised.back() != ' ') normalised += ' ';
    } else if (code >= '!' + kFullWidthShift && code <= '~' + kFullWidthShift) {
      normalised += static_cast<char>(code - kFullWidthShift);
    } else if (bytes == "\u2212") {
      normalised += '-';
    } else if (code < 0x80 || category_of(code) != UTF8PROC_CATEGORY_CF) {
      normalised += bytes;
    }
  }
  if (normalised.ends_with(' ')) normalised.pop_back();
  return is_ascii(normalised) ? normalised : map_unicode(normalised, UTF8PROC_COMPOSE);
}

std::string fold_case(std::string_view text) {
  return is_ascii(text) ? sweep::lowercase(text) : map_unicode(text, UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD);
}

std::optional<std::string> nonempty_variable(const char* name) {
  const std::optional<std::string> value = sweep::environment_variable(name);
  return value == "" ? std::nullopt : value;
}

}  // namespace worker
