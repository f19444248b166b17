#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/ingest/parsed_line.h"

namespace sweep {

struct TaggedLine {
  ParsedLine reading;
  Fields not_numbers;
  std::string problem;  // when set, the line cannot be used
};

// `text` starts at the opening brace.
TaggedLine read_metric_object(std::string_view text);

// Nothing for a line without `@sweep {`.
std::optional<TaggedLine> read_tagged_line(std::string_view line);

}  // namespace sweep
