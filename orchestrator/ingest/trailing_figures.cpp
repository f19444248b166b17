#include "orchestrator/ingest/trailing_figures.h"

#include <re2/re2.h>

#include <string>

namespace sweep {

void TrailingFigures::read_line(std::string_view line, const MetricNameClassifier& classifier) {
  constexpr std::size_t kMaxLineBytes = 80;
  constexpr std::size_t kMaxFigures = 20;
  static const RE2 kPair(R"(([A-Za-z][\w/@.-]*)(?:: +| ?= ?)([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?))");
  if (line.empty() || line.size() > kMaxLineBytes || line.back() < '0' || line.back() > '9' ||
      figures_.size() == kMaxFigures)
    return;
  std::string name;
  std::string number;
  if (!RE2::FullMatch({line.data(), line.size()}, kPair, &name, &number)) return;
  name = normalize_name(name);
  const bool is_reserved = name == "epoch" || name == "step" || name == "seconds" || name == "error";
  if (const auto value = parse_real(number);
      value && !is_reserved && !classifier.is_parameter(name) && !classifier.is_result(name))
    set_metric(figures_, {name, *value});
}

}  // namespace sweep
