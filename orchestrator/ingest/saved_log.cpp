#include "orchestrator/ingest/saved_log.h"

#include <unistd.h>

#include "orchestrator/base/error.h"

namespace sweep {

void read_saved_log(const Descriptor& log, LogEnd end, const Trial& trial, const ParsingRules& rules,
                    const MetricCollector::Handlers& handlers) {
  const auto without_clock = [&](EpochReport report) {
    if (report.seconds == 0.0) report.seconds.reset();
    handlers.on_epoch(report);
  };
  MetricCollector collector(trial, {without_clock, handlers.on_warning});
  OutputReader reader(trial, rules, collector);
  std::string buffer(64 << 10, '\0');
  while (const ssize_t count = TEMP_FAILURE_RETRY(::read(log.get(), buffer.data(), buffer.size()))) {
    if (count < 0) throw_system_error("cannot read the log");
    reader.feed({buffer.data(), static_cast<std::size_t>(count)}, Stream::kOutput, 0);
  }
  if (end == LogEnd::kCutShort) return;
  reader.finish(0);
  collector.finish(true, 0);
}

}  // namespace sweep
