#include "orchestrator/ingest/library_lines.h"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "orchestrator/base/text.h"
#include "orchestrator/ingest/tagged_line.h"

namespace sweep {

bool is_library_noise(std::string_view line) {
  static const RE2 kNoise(
      R"(Warning\b|\bWARN(?:ING)?\b|\bERROR\b|\w(?:Error|Exception):|^\s*File "|^\s*warnings\.warn|^\[LightGBM\]|Namespace\(|)"
      R"(^\+ |\.(?:cc|cpp|cu|h):\d+\]|^[WEF]\d{4} )");
  return RE2::PartialMatch({line.data(), line.size()}, kNoise);
}

std::optional<ParsedLine> read_boosting_line(std::string_view line) {
  static const RE2 kRound(R"(\[(\d{1,9})\](?:\t| {2,}))");
  // Cross-validation adds the spread after a plus sign.
  static const RE2 kScore(
      R"(\s*(?:cv_agg's )?([^\s:']+)(?:(?:'s)? ([^\s:]+))?: ?(-?[\d.]+(?:e[-+]?\d+)?|-?nan|-?inf)(?: ?\+ ?\S+)?)");
  re2::StringPiece unread(line.data(), line.size());
  double round = 0;
  if (!line.starts_with('[') || !RE2::Consume(&unread, kRound, &round)) return std::nullopt;
  ParsedLine parsed{.epoch = round};
  for (std::string name, measure, text; RE2::Consume(&unread, kScore, &name, &measure, &text);) {
    if (!measure.empty()) name += "-" + measure;
    if (const auto value = parse_real(text)) set_metric(parsed.metrics, {name, *value});
  }
  return parsed.metrics.empty() ? std::nullopt : std::optional(parsed);
}

std::optional<ParsedLine> read_catboost_line(std::string_view line) {
  static const RE2 kRound(R"((\d{1,9}):)");
  static const RE2 kScore(R"(\s+(learn|test\d*): (\S+))");
  re2::StringPiece unread(line.data(), line.size());
  double round = 0;
  if (line.empty() || line[0] < '0' || line[0] > '9' || !RE2::Consume(&unread, kRound, &round))
    return std::nullopt;
  ParsedLine parsed{.epoch = round};
  for (std::string name, text; RE2::Consume(&unread, kScore, &name, &text);) {
    if (const auto value = parse_real(text)) set_metric(parsed.metrics, {name, *value});
  }
  return parsed.metrics.empty() ? std::nullopt : std::optional(parsed);
}

std::optional<ParsedLine> read_scikit_learn_line(std::string_view line) {
  static const RE2 kIteration(R"(Iteration (\d{1,9}), loss = (-?\d+\.\d{8}|nan|inf)\s*)");
  double iteration = 0;
  std::string loss;
  if (!line.starts_with("Iteration ") ||
      !RE2::FullMatch({line.data(), line.size()}, kIteration, &iteration, &loss))
    return std::nullopt;
  return ParsedLine{.epoch = iteration, .metrics = {{"loss", parse_real(loss).value_or(NAN)}}};
}

std::optional<ParsedLine> read_dictionary_line(std::string_view line,
                                               const MetricNameClassifier& classifier) {
  const auto start = std::min(line.find("{'"), line.find("{\""));
  if (start == std::string_view::npos) return std::nullopt;
  TaggedLine object = read_metric_object(line.substr(start));
  ParsedLine& parsed = object.parsed;
  const auto is_result = [&](const Metric& metric) { return classifier.is_result(metric.name); };
  if (!object.problem.empty() || (!parsed.epoch && start > 0)) return std::nullopt;
  if (std::ranges::none_of(parsed.metrics, is_result)) return ParsedLine();
  // The Trainer prints its progress as a rounded fraction, so 0.0 is early in epoch 1 and not a zero-based
  // count.
  const auto has_key = [&](const char* key) { return line.find(key) != std::string_view::npos; };
  if (parsed.epoch == 0 && (has_key("learning_rate") || has_key("eval_runtime"))) parsed.epoch = 1;
  return parsed;
}

}  // namespace sweep
