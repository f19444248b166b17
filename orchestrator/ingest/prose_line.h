#pragma once

#include <string_view>

#include "orchestrator/ingest/parsed_line.h"
#include "orchestrator/ingest/metric_name_classifier.h"

namespace sweep {

// The `name: value` and `name=value` that training loops print, with their many spellings of the epoch.
// A line gives metrics only if it starts with its epoch or names a result.
ParsedLine read_prose_line(std::string_view line, const Vocabulary& classifier);

}  // namespace sweep
