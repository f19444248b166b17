#pragma once

#include <string>

#include "orchestrator/config/diagnostics.h"
#include "orchestrator/config/node.h"

namespace sweep {

inline constexpr std::size_t kMaxYamlDepth = 32;

// Parses UTF-8 text with \n line endings. Fails on a syntax error, a duplicate key, or a document that is too
// large or too deep. For the value of a --set option, pass its `override_index`.
Node parse_yaml(const std::string& text, const Diagnostics& diagnostics, int override_index = -1);

}  // namespace sweep
