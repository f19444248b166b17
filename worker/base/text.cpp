#include "worker/base/text.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <numeric>

namespace worker {
namespace {

constexpr std::size_t kLongestQuote = 60;
constexpr std::size_t kLongestList = 12;

struct Character {
  utf8proc_int32_t code;  // Negative for a byte that is not UTF-8.
  std::string_view bytes;
};

const utf8proc_uint8_t* unsigned_data(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

Character take_character(std::string_view& text) {
  utf8proc_int32_t code = static_cast<unsigned char>(text.front());
  const utf8proc_ssize_t size =
      code < 0x80 ? 1 : utf8proc_iterate(unsigned_data(text), std::ssize(text), &code);
  const Character character{size > 0 ? code : -1, text.substr(0, size > 0 ? size : 1)};
  text.remove_prefix(character.bytes.size());
  return character;
}

bool is_blank(utf8proc_int32_t code) {
  if (code < 0x80) return code <= ' ' || code == 0x7f;
  const utf8proc_category_t category = utf8proc_category(code);
  return category == UTF8PROC_CATEGORY_ZS || category == UTF8PROC_CATEGORY_ZL ||
         category == UTF8PROC_CATEGORY_ZP || category == UTF8PROC_CATEGORY_CC;
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

std::string map_unicode(std::string_view text, int options) {
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(unsigned_data(text), std::ssize(text), &mapped, static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<void, void (*)(void*)> owner(mapped, std::free);
  return size < 0 ? std::string(text) : std::string(reinterpret_cast<const char*>(mapped), size);
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

void say(std::string_view message) {
  std::fputs(fmt::format("sweep-worker: {}\n", printable(message)).c_str(), stderr);
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto [code, bytes] = take_character(text);
    if (code < 0) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes.front()));
    } else if (const auto category = utf8proc_category(code);
               category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF) {
      shown += fmt::format("\\u{:04x}", code);
    } else {
      shown += bytes;
    }
  }
  return shown;
}

std::string in_quotes(std::string_view text) {
  std::string_view rest = text;
  for (std::size_t i = 0; i < kLongestQuote && !rest.empty(); ++i) take_character(rest);
  return fmt::format("'{}{}'", printable(text.substr(0, text.size() - rest.size())),
                     rest.empty() ? "" : "...");
}

std::string listed(const std::vector<std::string>& names) {
  std::string list;
  for (std::size_t i = 0; i < std::min(names.size(), kLongestList); ++i) {
    list += (i == 0 ? "" : ", ") + in_quotes(names[i]);
  }
  if (names.size() > kLongestList) list += fmt::format(" and {} more", names.size() - kLongestList);
  return list;
}

std::optional<std::string> closest(std::string_view word, const std::vector<std::string>& candidates) {
  if (word.size() > kLongestQuote) return std::nullopt;
  std::optional<std::string> best;
  std::size_t best_distance = word.size() / 3 + 2;
  for (const std::string& candidate : candidates) {
    const bool abbreviates = word.size() >= 3 && candidate.starts_with(word);
    const std::size_t distance = abbreviates ? 1 : edit_distance(fold_case(word), fold_case(candidate));
    if (distance < std::min(best_distance, word.size())) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

std::size_t valid_utf8_prefix(std::string_view text) {
  for (std::string_view rest = text; !rest.empty();) {
    if (take_character(rest).code < 0) return text.size() - rest.size() - 1;
  }
  return text.size();
}

std::u32string code_points(std::string_view text) {
  std::u32string codes;
  while (!text.empty()) {
    const utf8proc_int32_t code = take_character(text).code;
    codes += code < 0 ? U'\ufffd' : static_cast<char32_t>(code);
  }
  return codes;
}

std::string tidy(std::string_view text) {
  constexpr utf8proc_int32_t kFullWidthShift = U'！' - U'!';
  std::string tidied;
  while (!text.empty()) {
    const auto [code, bytes] = take_character(text);
    if (code >= 0 && is_blank(code)) {
      if (!tidied.empty() && tidied.back() != ' ') tidied += ' ';
    } else if (code >= '!' + kFullWidthShift && code <= '~' + kFullWidthShift) {
      tidied += static_cast<char>(code - kFullWidthShift);
    } else if (bytes == "\u2212") {
      tidied += '-';
    } else if (code < 0x80 || utf8proc_category(code) != UTF8PROC_CATEGORY_CF) {
      tidied += bytes;
    }
  }
  if (tidied.ends_with(' ')) tidied.pop_back();
  return is_ascii(tidied) ? tidied : map_unicode(tidied, UTF8PROC_COMPOSE);
}

std::string fold_case(std::string_view text) {
  if (!is_ascii(text)) return map_unicode(text, UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD);
  std::string folded(text);
  for (char& letter : folded) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return folded;
}

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

}  // namespace worker
