#pragma once

#include <string>
#include <string_view>

#include "orchestrator/config/diagnostics.h"

namespace sweep {

// The likely location of a syntax error, and a message that says how to fix it.
struct SyntaxHint {
  Location where;
  std::string message;
};

// Guesses the real mistake behind an error from yaml-cpp, which often reports it several lines too late.
SyntaxHint hint_for_syntax_error(std::string_view text, Location reported, const std::string& parser_message);

}  // namespace sweep
