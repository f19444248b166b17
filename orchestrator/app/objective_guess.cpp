#include "orchestrator/app/objective_guess.h"

#include <algorithm>
#include <set>

#include "orchestrator/base/text.h"
#include "orchestrator/ingest/output_reader.h"

namespace sweep {
namespace {

void add_printed_names(const std::vector<std::string>& lines, std::vector<std::string>& names) {
  const auto add = [&](const EpochReport& report) {
    for (const Metric& metric : report.metrics) names.push_back(metric.name);
  };
  const ParsingRules rules;
  MetricCollector collector({}, rules, {.on_epoch = add, .on_warning = [](const std::string&) {}});
  OutputReader reader({}, rules, collector);
  for (const std::string& line : lines) reader.feed(line + "\n", Stream::kOutput, 0);
  reader.finish(0);
  collector.finish(true, 0);
}

// Higher is better. Validation beats a test, which should not choose a model, and that beats training. Within
// each, a score such as an accuracy beats a loss, since a parameter may change what the loss means.
int suitability_of(const std::string& name) {
  std::string letters = lowercase(name);
  std::ranges::replace_if(
      letters, [](char c) { return c < 'a' || c > 'z'; }, ' ');
  const auto words = split(letters, ' ');
  const auto has = [&](const std::set<std::string_view>& wanted) {
    return std::ranges::any_of(words, [&](std::string_view word) { return wanted.contains(word); });
  };
  const int phase = has({"val", "valid", "validation", "eval", "dev"}) ? 3
                    : has({"test"})                                    ? 2
                    : has({"train", "training", "batch"})              ? 0
                                                                       : 1;
  return 8 * phase + (has({"best", "final", "previous"}) ? 0 : 4) +
         (guess_goal(name) == Goal::kMaximize ? 2 : 0) + (has({"acc", "accuracy", "loss"}) ? 1 : 0);
}

}  // namespace

std::optional<Objective> guess_objective(std::vector<std::string> logged_names,
                                         const std::vector<std::string>& printed_lines) {
  std::vector<std::string> names = std::move(logged_names);
  add_printed_names(printed_lines, names);
  const MetricNameClassifier classifier("", {}, {});
  std::erase_if(names, [&](const std::string& name) { return !classifier.is_result(name); });
  if (names.empty()) return std::nullopt;
  const std::string& name = *std::ranges::max_element(names, {}, suitability_of);
  return Objective{name, guess_goal(name)};
}

}  // namespace sweep
