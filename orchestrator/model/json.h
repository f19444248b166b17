#pragma once

#include <optional>
#include <string_view>

#include "orchestrator/model/value.h"

namespace sweep {

inline constexpr std::size_t kMaxJsonDepth = 64;

// Keeps the order of keys and every digit of integers. Returns nullopt if the text is not JSON, or nests
// deeper than `kMaxJsonDepth`.
std::optional<Value> parse_json(std::string_view text);

}  // namespace sweep
