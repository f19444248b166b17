#include "orchestrator/ingest/saved_log.h"

#include <fcntl.h>
#include <unistd.h>

#include <cmath>

#include "orchestrator/base/error.h"
#include "orchestrator/ingest/captured_call.h"
#include "orchestrator/ingest/line_timestamps.h"
#include "orchestrator/ingest/log_file.h"
#include "orchestrator/ingest/output_reader.h"

namespace sweep {

LogNotes read_saved_log(const Descriptor& log, const fs::path& path, LogEnd end, const Trial& trial,
                        const ParsingRules& rules, const MetricCollector::Handlers& handlers,
                        const std::function<void(std::int64_t)>& on_line) {
  MetricCollector::Handlers without_clock = handlers;
  without_clock.on_epoch = [&](EpochReport report) {
    if (report.seconds && !(*report.seconds > 0)) report.seconds.reset();
    handlers.on_epoch(report);
  };
  MetricCollector collector(trial, rules, without_clock);
  OutputReader reader(trial, rules, collector);
  EpochClock& clock = collector.tracker().clock();
  clock.prefer_printed_times();
  clock.note_delay(INFINITY, false);

  // The lines' own timestamps serve as the clock. Other lines could have been printed at any time.
  LineTimestamps timestamps;
  Seconds now = 0;
  bool is_line_start = true;
  std::int64_t line_number = 0;
  const auto feed_lines = [&](std::string_view text, Stream stream) {
    while (!text.empty()) {
      const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
      if (std::exchange(is_line_start, line.ends_with('\n'))) {
        if (on_line) on_line(++line_number);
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
  const std::vector<StreamSwitch> all_switches = read_stream_index(path);
  std::span<const StreamSwitch> switches = all_switches;
  CaptureLogReader captured(path);
  const auto read_captured_calls = [&] {
    while (captured.next_offset() <= offset) {
      clock.note_delay(INFINITY, false);
      read_captured_call(captured.take(), collector, now);
    }
  };
  Stream stream = Stream::kOutput;
  while (const ssize_t count = TEMP_FAILURE_RETRY(::read(log.get(), buffer.data(), buffer.size()))) {
    if (count < 0) throw_system_error("cannot read the log");
    for (std::string_view rest(buffer.data(), static_cast<std::size_t>(count)); !rest.empty();) {
      for (; !switches.empty() && switches.front().offset <= offset; switches = switches.subspan(1))
        stream = switches.front().stream;
      read_captured_calls();
      const std::int64_t part_end =
          std::min(captured.next_offset(), switches.empty() ? INT64_MAX : switches.front().offset);
      const std::string_view part = rest.substr(0, static_cast<std::size_t>(part_end - offset));
      feed_lines(part, stream);
      rest.remove_prefix(part.size());
      offset += std::ssize(part);
    }
  }
  read_captured_calls();
  if (end == LogEnd::kWhole) {
    reader.finish(now);
    collector.finish(true, now);
  }
  return {collector.ranking_warnings(), collector.units()};
}

bool was_cut_at_limit(const fs::path& path, std::int64_t log_limit) {
  return LogFollower(try_open(path, O_RDONLY), log_limit).dropped_now() > 0 ||
         has_lost_captured_records(path);
}

}  // namespace sweep
