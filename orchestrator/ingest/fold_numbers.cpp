#include "orchestrator/ingest/fold_numbers.h"

#include <re2/re2.h>

#include <cmath>

namespace sweep {

void FoldNumbers::note(double number, MetricSource source, bool first_counts) {
  constexpr std::size_t kMaxFolds = 10'000;
  if (number != std::floor(number) || source_.value_or(source) != source || seen_.size() == kMaxFolds) return;
  source_ = source;
  has_changed_ |= seen_.insert(number).second && (first_counts || has_several());
}

std::optional<int> fold_named_in(std::string_view text) {
  // Not "5-fold: 0.85" or "fold: 85%".
  static const RE2 kFold(R"((?i)^(?:.*[^a-z-])?fold[ _:#=\[(-]{0,4}(\d{1,4})(?:$|[^\d.%]|\.(?:\D|$)))");
  const bool may_name_one =
      text.find("old") != std::string_view::npos || text.find("OLD") != std::string_view::npos;
  int number = 0;
  return may_name_one && RE2::PartialMatch({text.data(), text.size()}, kFold, &number) ? std::optional(number)
                                                                                       : std::nullopt;
}

}  // namespace sweep
