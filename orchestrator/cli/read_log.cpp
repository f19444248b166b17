#include "orchestrator/cli/read_log.h"

#include <fcntl.h>
#include <fmt/format.h>

#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/config/patterns.h"
#include "orchestrator/ingest/saved_log.h"

namespace sweep {

Option scrape_option(std::vector<std::string>& patterns) {
  return {"--scrape", "REGEX", "A further pattern for the log; each named group is a metric", &patterns};
}

void read_log(const std::string& path, const std::vector<std::string>& patterns, SweepSpec spec,
              ScratchTrial& into, LogExplanation* explanation) {
  for (const std::string& pattern : patterns) {
    if (const std::string problem = problem_with_pattern(pattern); !problem.empty())
      throw UsageError("--scrape: " + problem);
    spec.scrape.push_back(pattern);
  }
  const Descriptor log = try_open(path == "-" ? "/dev/stdin" : path, O_RDONLY);
  if (!log || fs::is_directory(path))
    throw UsageError(
        fmt::format("cannot read {}: {}", in_quotes(path), system_message(log ? EISDIR : errno)));
  const auto add = [&](const auto& report) {
    into.add(report);
    if (explanation != nullptr) explanation->add(report);
  };
  std::int64_t line = 0;
  MetricCollector::Handlers handlers{add, warn, add, [&](const StepWindow& window) { into.add(window); }};
  if (explanation != nullptr)
    handlers.on_origin = [&](std::uint32_t origin, std::string_view text) {
      explanation->add_origin(origin, line, text);
    };
  read_saved_log(log, path, LogEnd::kWhole, {.point = spec.space.example()}, parsing_rules_of(spec), handlers,
                 [&](std::int64_t number) { line = number; });
}

}  // namespace sweep
