#pragma once

#include <string>
#include <string_view>

#include "orchestrator/ingest/metric_name_classifier.h"
#include "orchestrator/ingest/parsed_line.h"

namespace sweep {

struct ProseLine {
  ParsedLine parsed;
  std::string phase;      // the last of "train", "val", "test" and so on that the line names
  bool is_batch = false;  // it has a batch counter, as in "Test: [3/40]"
  bool is_step_zero = false;
  std::vector<std::string> in_two_units;  // figures that the sweep file names, printed as in "1 min 5 s"
};

// Reads the `name: value` and `name=value` pairs that training loops print, and their many spellings of the
// epoch. A line gives metrics only if it starts with its epoch or names a result, such as a loss.
// `open_phase` is the phase of the batch lines just before it, which a line with no counter or phase sums up.
ProseLine read_prose_line(std::string_view line, const MetricNameClassifier& classifier,
                          std::string_view open_phase);

}  // namespace sweep
