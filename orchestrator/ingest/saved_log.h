#pragma once

#include "orchestrator/base/file.h"
#include "orchestrator/ingest/output_reader.h"

namespace sweep {

// The last line of a log that was cut short may be half a number.
enum class LogEnd { kWhole, kCutShort };

// Reads a log as if a trial had printed it. With no clock, epochs have only the times that it shows.
// Throws EnvironmentError.
void read_saved_log(const Descriptor& log, LogEnd end, const Trial& trial, const ParsingRules& rules,
                    const OutputReader::Handlers& handlers);

}  // namespace sweep
