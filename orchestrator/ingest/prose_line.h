#pragma once

#include <string_view>

#include "orchestrator/ingest/metric_name_classifier.h"
#include "orchestrator/ingest/parsed_line.h"

namespace sweep {

// Reads the `name: value` and `name=value` pairs that training loops print, and their many spellings of the
// epoch. A line gives metrics only if it starts with its epoch or names a result, such as a loss.
ParsedLine read_prose_line(std::string_view line, const MetricNameClassifier& classifier);

}  // namespace sweep
