#include "orchestrator/ingest/saved_log.h"

#include <unistd.h>

#include "orchestrator/base/error.h"

namespace sweep {

void read_saved_log(const Descriptor& log, std::span<const StreamSwitch> switches, LogEnd end,
                    const Trial& trial, const ParsingRules& rules,
                    const MetricCollector::Handlers& handlers) {
  const auto without_clock = [&](EpochReport report) {
    if (report.seconds == 0.0) report.seconds.reset();
    handlers.on_epoch(report);
  };
  MetricCollector collector(trial, rules.objective, {without_clock, handlers.on_warning});
  OutputReader reader(trial, rules, collector);
  std::string buffer(64 << 10, '\0');
  std::int64_t offset = 0;
  Stream stream = Stream::kOutput;
  while (const ssize_t count = TEMP_FAILURE_RETRY(::read(log.get(), buffer.data(), buffer.size()))) {
    if (count < 0) throw_system_error("cannot read the log");
    for (std::string_view rest(buffer.data(), static_cast<std::size_t>(count)); !rest.empty();) {
      for (; !switches.empty() && switches.front().offset <= offset; switches = switches.subspan(1))
        stream = switches.front().stream;
      const std::string_view part =
          switches.empty() ? rest
                           : rest.substr(0, static_cast<std::size_t>(switches.front().offset - offset));
      reader.feed(part, stream, 0);
      rest.remove_prefix(part.size());
      offset += std::ssize(part);
    }
  }
  if (end == LogEnd::kCutShort) return;
  reader.finish(0);
  collector.finish(true, 0);
}

}  // namespace sweep
