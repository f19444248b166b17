#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "orchestrator/ingest/parsed_line.h"

namespace sweep {

// One drawing of a Keras progress bar, or its one-line summary, from any version.
struct KerasFrame {
  std::int64_t steps = 0;  // 0 when it does not say
  bool is_full = false;    // it has reached its last step
  bool has_validation = false;
  ParsedLine parsed;
};

// `line` has no escape codes.
std::optional<KerasFrame> read_keras_frame(std::string_view line);

}  // namespace sweep
