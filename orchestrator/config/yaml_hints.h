#pragma once

#include <string>
#include <string_view>

#include "orchestrator/config/diagnostics.h"

namespace sweep {

struct Hint {
  Location where;
  std::string message;
};

// Turns yaml-cpp's complaint, often made lines after the slip, into the likely slip and its cure.
Hint hint_for_syntax_error(std::string_view text, Location reported, const std::string& complaint);

}  // namespace sweep
