#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace sweep {

// Tests whether a text contains any of a few words, ignoring case, several times faster than a regular
// expression. A word is a run of ASCII letters. Only its last eight are compared, so a long word may give a
// false match.
class KeywordFilter {
 public:
  // Adds the last word of `text` as a keyword. If it has no word, every text matches from then on.
  void add(std::string_view text);
  bool matches(std::string_view text) const;

 private:
  static constexpr int kHashBits = 12;

  static std::size_t hash(std::uint64_t word) { return word * 0x9e3779b97f4a7c15U >> (64 - kHashBits); }
  bool has(std::uint64_t word) const;

  std::array<bool, 1 << kHashBits> hashes_{};
  std::vector<std::uint64_t> words_;
  bool matches_all_ = false;
};

}  // namespace sweep
