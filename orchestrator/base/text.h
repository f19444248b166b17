#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sweep {

std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);                                // ASCII letters only.
std::vector<std::string_view> split(std::string_view text, char separator);  // Keeps empty parts.
std::string join(const std::vector<std::string>& parts, std::string_view separator);

// "1 trial", "2,500 trials".
std::string count_with_noun(std::int64_t count, std::string_view noun);

// The fewest insertions, deletions, substitutions and swaps of adjacent bytes that turn `a` into `b`, editing
// no byte twice (the optimal string alignment distance). Memory use is proportional to the size of `b`.
std::size_t edit_distance(std::string_view a, std::string_view b);

// The known word of which `word` is probably a typo, ignoring letter case.
std::optional<std::string> closest(std::string_view word, const std::vector<std::string>& known);

// Returns "; did you mean 'x'?" to append to an error, or an empty string if no known word is close.
std::string did_you_mean(std::string_view word, const std::vector<std::string>& known);

// Like `did_you_mean`, for dotted names: it lists a few, and compares their last parts too. If none is close,
// it lists the first ones.
std::string list_near_names(std::string_view name, const std::vector<std::string>& known);

// A hash that must stay the same on every machine and in every release, because seeds and folder names
// depend on it.
std::uint64_t stable_hash(std::string_view text);

// SplitMix64's finaliser.
constexpr std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

}  // namespace sweep
