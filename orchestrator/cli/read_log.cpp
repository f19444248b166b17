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
              ScratchTrial& into) {
  for (const std::string& pattern : patterns) {
    if (const std::string problem = problem_with_pattern(pattern); !problem.empty())
      throw UsageError("--scrape: " + problem);
    spec.scrape.push_back(pattern);
  }
  const Descriptor log = try_open(path == "-" ? "/dev/stdin" : path, O_RDONLY);
  if (!log || fs::is_directory(path))
    throw UsageError(
        fmt::format("cannot read {}: {}", in_quotes(path), system_message(log ? EISDIR : errno)));
  read_saved_log(log, read_stream_index(path), LogEnd::kWhole, {.point = spec.space.example()},
                 parsing_rules_of(spec), {[&](const EpochReport& report) { into.add(report); }, warn});
}

}  // namespace sweep
