#pragma once

#include <string>

#include "orchestrator/config/diagnostics.h"
#include "orchestrator/config/node.h"

namespace sweep {

inline constexpr std::size_t kMaxYamlDepth = 32;

// `text` is UTF-8 with plain line feeds. Fails on broken syntax, a key given twice, and past the limits.
Node parse_yaml(const std::string& text, const Diagnostics& diagnostics, int override_index = -1);

}  // namespace sweep
