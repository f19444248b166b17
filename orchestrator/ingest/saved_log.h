#pragma once

#include "orchestrator/base/file.h"
#include "orchestrator/ingest/metric_collector.h"

namespace sweep {

// In a log that was cut short, an unfinished last line is ignored: it may hold half a number.
enum class LogEnd { kWhole, kCutShort };

// As in `Exit`.
struct LogNotes {
  std::vector<std::string> ranking_warnings;
  Fields units;
};

// Reads a log as if a trial had printed it. Epochs get the times that it prints, or that its timestamps show.
// If `path` is an attempt's log, the hidden files beside it are read too. `on_line` gets each line's number
// before the line is read. Throws EnvironmentError.
LogNotes read_saved_log(const Descriptor& log, const fs::path& path, LogEnd end, const Trial& trial,
                        const ParsingRules& rules, const MetricCollector::Handlers& handlers,
                        const std::function<void(std::int64_t)>& on_line = {});

// Whether an attempt's log, or its captured records, lost a part at `log_limit`.
bool was_cut_at_limit(const fs::path& path, std::int64_t log_limit);

}  // namespace sweep
