#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/model/events.h"

namespace sweep {

// What one line of a trial's output says.
struct Reading {
  std::optional<double> epoch;
  std::optional<Seconds> seconds;
  bool has_step = false;
  std::vector<Metric> metrics;
};

struct TaggedLine {
  Reading reading;
  std::string problem;  // when set, the line cannot be used
};

// Nothing for a line without `@sweep {`.
std::optional<TaggedLine> read_tagged_line(std::string_view line);

}  // namespace sweep
