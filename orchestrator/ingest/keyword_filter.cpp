#include "orchestrator/ingest/keyword_filter.h"

#include <algorithm>

namespace sweep {
namespace {

// Shifts a letter into the word, one byte each, or returns 0 for any other character. It has no branch,
// because the CPU cannot predict word lengths.
std::uint64_t append_letter(std::uint64_t word, char c) {
  const auto lower = static_cast<std::uint8_t>(c | 0x20);
  const std::uint64_t is_letter = static_cast<std::uint8_t>(lower - 'a') < 26;
  return (word << 8 | lower) & -is_letter;
}

}  // namespace

void KeywordFilter::add(std::string_view text) {
  std::uint64_t last = 0;
  for (std::uint64_t word = 0; const char c : text) {
    word = append_letter(word, c);
    if (word != 0) last = word;
  }
  matches_all_ = matches_all_ || last == 0;
  hashes_[hash(last)] = true;
  words_.push_back(last);
}

bool KeywordFilter::has(std::uint64_t word) const {
  return std::ranges::find(words_, word) != words_.end();
}

bool KeywordFilter::matches(std::string_view text) const {
  std::uint64_t word = 0;
  for (const char c : text) {
    const std::uint64_t next = append_letter(word, c);
    if (hashes_[hash(word)] && next == 0 && has(word)) [[unlikely]]
      return true;
    word = next;
  }
  return matches_all_ || has(word);
}

}  // namespace sweep
