#include "orchestrator/ingest/printed_unit.h"

#include <re2/re2.h>

#include <map>

#include "orchestrator/base/text.h"

namespace sweep {
namespace {

// Only the size of a unit matters, so its spellings get one name.
std::string usual_spelling(const std::string& word) {
  static const std::map<std::string, std::string> kByStem = {
      {"nsec", "ns"},        {"nanosecond", "ns"}, {"usec", "us"},   {"microsecond", "us"}, {"msec", "ms"},
      {"millisecond", "ms"}, {"sec", "s"},         {"second", "s"},  {"min", "min"},        {"minute", "min"},
      {"hr", "h"},           {"hour", "h"},        {"byte", "bytes"}};
  static const RE2 kSize("(?i)[kmgt]i?b");
  static const RE2 kShort("[num]?s|[mhkKMGB]");
  const std::string lower = lowercase(word);
  if (word == "\u00b5s" || word == "\u03bcs") return "us";
  if (RE2::FullMatch(word, kShort)) return word == "k" ? "K" : word;
  if (RE2::FullMatch(word, kSize))
    return static_cast<char>(lower[0] - 'a' + 'A') + std::string(lower.size() == 3 ? "iB" : "B");
  const auto found = kByStem.find(lower.ends_with('s') ? lower.substr(0, lower.size() - 1) : lower);
  return found == kByStem.end() ? "" : found->second;
}

}  // namespace

PrintedUnit read_printed_unit(std::string_view number, std::string_view rest) {
  static const RE2 kWords(R"(^ ?(\pL+)(?:$|[^\pL\d_:=])(?: ?[\d.]+ ?(\pL+))?)");
  std::string word;
  std::string next;
  if (rest.empty() || !RE2::PartialMatch({rest.data(), rest.size()}, kWords, &word, &next)) return {};
  const std::string unit = usual_spelling(word);
  const std::string next_unit = usual_spelling(next);
  const bool is_whole = number.find('.') == std::string_view::npos;
  return {unit, is_whole && (unit == "h" || unit == "min" || unit == "m") &&
                    (next_unit == "min" || next_unit == "m" || next_unit == "s")};
}

}  // namespace sweep
