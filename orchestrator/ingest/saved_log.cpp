#include "orchestrator/ingest/saved_log.h"

#include <unistd.h>

#include <cmath>

#include "orchestrator/base/error.h"
#include "orchestrator/ingest/line_timestamps.h"

namespace sweep {

void read_saved_log(const Descriptor& log, std::span<const StreamSwitch> switches, LogEnd end,
                    const Trial& trial, const ParsingRules& rules,
                    const MetricCollector::Handlers& handlers) {
  const auto without_clock = [&](EpochReport report) {
    if (report.seconds && !(*report.seconds > 0)) report.seconds.reset();
    handlers.on_epoch(report);
  };
  MetricCollector collector(trial, rules.objective, {without_clock, handlers.on_warning});
  OutputReader reader(trial, rules, collector);
  EpochClock& clock = collector.tracker().clock();
  clock.prefer_printed_times();

  // The lines' own timestamps serve as the clock. Other lines could have been printed at any time.
  LineTimestamps timestamps;
  Seconds now = 0;
  bool is_line_start = true;
  const auto feed_lines = [&](std::string_view text, Stream stream) {
    while (!text.empty()) {
      const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
      if (std::exchange(is_line_start, line.ends_with('\n'))) {
        const auto stamp = timestamps.read(line);
        if (stamp) now = std::max(now, stamp->time);
        clock.note_delay(stamp ? stamp->resolution : INFINITY, false);
      }
      reader.feed(line, stream, now);
      text.remove_prefix(line.size());
    }
  };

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
      feed_lines(part, stream);
      rest.remove_prefix(part.size());
      offset += std::ssize(part);
    }
  }
  if (end == LogEnd::kCutShort) return;
  reader.finish(now);
  collector.finish(true, now);
}

}  // namespace sweep
