#pragma once

// Each `read_` function reads one setting from its node, or fails with a message that says what was expected.

#include <cstdint>
#include <string>
#include <vector>

#include "orchestrator/base/units.h"
#include "orchestrator/config/diagnostics.h"
#include "orchestrator/config/node.h"

namespace sweep {

// Fails with "KEY is VALUE, but must be EXPECTED".
[[noreturn]] void fail_expecting(const Node& node, const std::string& expected,
                                 const Diagnostics& diagnostics);

std::string read_text(const Node& node, const Diagnostics& diagnostics);
std::string read_choice(const Node& node, const std::vector<std::string>& choices,
                        const Diagnostics& diagnostics);
bool read_boolean(const Node& node, const Diagnostics& diagnostics);
Value read_number(const Node& node, const Diagnostics& diagnostics);
std::int64_t read_integer(const Node& node, std::int64_t low, std::int64_t high,
                          const Diagnostics& diagnostics);
Seconds read_duration(const Node& node, const Diagnostics& diagnostics);
std::int64_t read_size(const Node& node, std::int64_t low, const Diagnostics& diagnostics);

}  // namespace sweep
