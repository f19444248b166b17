#include "orchestrator/base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/units.h"

namespace sweep {

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlank = " \t\r\n";
  const auto first = text.find_first_not_of(kBlank);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlank) - first + 1);
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string count_with_noun(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  // In round i, row[j] is the distance between the first i bytes of `a` and the first j bytes of `b`.
  std::vector<std::size_t> row(b.size() + 1);
  std::vector<std::size_t> one_above(row.size());
  std::vector<std::size_t> two_above(row.size());
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(one_above);
    one_above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t substitution = a[i - 1] == b[j - 1] ? 0 : 1;
      row[j] = std::min({one_above[j] + 1, row[j - 1] + 1, one_above[j - 1] + substitution});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

std::optional<std::string> closest(std::string_view word, const std::vector<std::string>& known) {
  constexpr std::size_t kMaxWordBytes = 100;
  if (word.size() > kMaxWordBytes) return std::nullopt;
  const std::string lower = lowercase(word);
  std::optional<std::string> best;
  std::size_t best_distance = word.size() <= 5 ? 2 : 3;
  for (const std::string& candidate : known) {
    if (candidate.size() > kMaxWordBytes) continue;
    const std::size_t distance = edit_distance(lower, lowercase(candidate));
    if (distance < best_distance && distance < word.size()) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

std::string did_you_mean(std::string_view word, const std::vector<std::string>& known) {
  const auto match = closest(word, known);
  return match ? fmt::format("; did you mean '{}'?", *match) : "";
}

std::string list_near_names(std::string_view name, const std::vector<std::string>& known) {
  constexpr std::size_t kMaxListed = 5;
  const auto last_part = [](std::string_view dotted) {
    return std::string(dotted.substr(dotted.rfind('.') + 1));
  };
  std::vector<std::string> listed;
  if (const auto nearest = closest(name, known)) listed.push_back(in_quotes(*nearest));
  for (const std::string& each : known) {
    if (listed.size() < kMaxListed && std::ranges::count(listed, in_quotes(each)) == 0 &&
        closest(last_part(name), {last_part(each)}))
      listed.push_back(in_quotes(each));
  }
  if (!listed.empty()) return "; did you mean " + join(listed, " or ") + "?";
  for (std::size_t i = 0; i < std::min(known.size(), 2 * kMaxListed); ++i)
    listed.push_back(printable(known[i]));
  return known.empty() ? ""
                       : "; there are " + join(listed, ", ") + (listed.size() < known.size() ? ", ..." : "");
}

std::uint64_t stable_hash(std::string_view text) {
  // FNV-1a, then mixed so that similar texts get unrelated hashes.
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return mix_bits(hash);
}

}  // namespace sweep
