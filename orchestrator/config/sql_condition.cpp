#include "orchestrator/config/sql_condition.h"

#include <re2/re2.h>

namespace sweep {
namespace {

// SQL reads `1 < x < 5` as `(1 < x) < 5`, which is always true.
void refuse_chained_comparison(const Node& entry, const Diagnostics& diagnostics) {
  static const RE2 kQuoted(R"('[^']*'|"[^"]*"|<>|<<|>>|->>?)");
  static const RE2 kSeparator(R"((?i)\b(and|or|when|then|else)\b|,)");
  static const RE2 kGroup(R"(\(([^()]*)\))");
  static const RE2 kChain(R"([<>][^;]*[<>])");
  std::string text = entry.text;
  RE2::GlobalReplace(&text, kQuoted, "x");
  RE2::GlobalReplace(&text, kSeparator, ";");
  std::string groups;
  for (std::string inner; RE2::PartialMatch(text, kGroup, &inner); RE2::Replace(&text, kGroup, "x"))
    groups += ";" + inner;
  if (RE2::PartialMatch(text + groups, kChain))
    diagnostics.fail(entry.where,
                     "SQL cannot chain comparisons; write \"x BETWEEN 1 AND 5\", or join two with AND");
}

}  // namespace

void check_sql_condition(const Node& entry, const Diagnostics& diagnostics, bool reads_text) {
  static const RE2 kComparison(R"((?i)[<>=]|\b(and|or|not|between|in|is|isnull|notnull|like|glob)\b)");
  static const RE2 kOrderedByText(R"((<=?|[^<]>=?)\s*'[-+]?[\d.]+(e[-+]?\d+)?'|'[-+]?[\d.]+'\s*[<>][^>])");
  refuse_chained_comparison(entry, diagnostics);
  if (!RE2::PartialMatch(entry.text, kComparison))
    diagnostics.fail(entry.where,
                     "this compares nothing; write a condition, such as \"x <= 2\" or \"x = 1\"");
  if (!reads_text && RE2::PartialMatch(entry.text, kOrderedByText))
    diagnostics.fail(entry.where,
                     "in SQL, every number is less than any text; write the number without quotes");
}

}  // namespace sweep
