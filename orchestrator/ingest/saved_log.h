#pragma once

#include <span>

#include "orchestrator/base/file.h"
#include "orchestrator/ingest/output_reader.h"
#include "orchestrator/ingest/stream_index.h"

namespace sweep {

// In a log that was cut short, an unfinished last line is ignored: it may hold half a number.
enum class LogEnd { kWhole, kCutShort };

// Reads a log as if a trial had printed it. Epochs get the times that it prints, or that its timestamps show.
// With no `switches`, all of it counts as standard output. Throws EnvironmentError.
void read_saved_log(const Descriptor& log, std::span<const StreamSwitch> switches, LogEnd end,
                    const Trial& trial, const ParsingRules& rules, const MetricCollector::Handlers& handlers);

}  // namespace sweep
