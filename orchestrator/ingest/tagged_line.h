#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/ingest/parsed_line.h"

namespace sweep {

// A parsed `@sweep {...}` line.
struct TaggedLine {
  ParsedLine parsed;
  Fields non_numeric_fields;  // fields that were skipped because their values are not numbers
  std::string problem;        // when set, the line cannot be used
};

// Parses a JSON object or a printed Python dictionary. `text` must start at the opening brace.
TaggedLine read_metric_object(std::string_view text);

// Returns nullopt if the line has no `@sweep` tag.
std::optional<TaggedLine> read_tagged_line(std::string_view line);

// The two halves of `read_metric_object`. In between, every number is a text.
std::optional<Value> parse_printed_object(std::string_view text);
TaggedLine read_metric_fields(const Fields& fields);

}  // namespace sweep
