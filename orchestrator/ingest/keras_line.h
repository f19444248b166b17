#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "orchestrator/ingest/parsed_line.h"

namespace sweep {

// One frame of a Keras progress bar, or its one-line summary, from any version of Keras.
struct KerasFrame {
  std::int64_t steps = 0;  // the total number of steps; 0 if the line does not show it
  bool is_full = false;    // it has reached its last step
  bool has_validation = false;
  ParsedLine parsed;
};

// Returns nullopt if the line is not from Keras. `line` must have no escape codes.
std::optional<KerasFrame> read_keras_frame(std::string_view line);

}  // namespace sweep
