#pragma once

#include <string>
#include <string_view>

#include "orchestrator/config/diagnostics.h"

namespace sweep {

struct SyntaxHint {
  Location where;
  std::string message;
};

// Turns yaml-cpp's complaint, often made lines after the slip, into the likely slip and its cure.
SyntaxHint hint_for_syntax_error(std::string_view text, Location reported, const std::string& parser_message);

}  // namespace sweep
