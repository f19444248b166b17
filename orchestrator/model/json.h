#pragma once

#include <optional>
#include <string_view>

#include "orchestrator/model/value.h"

namespace sweep {

inline constexpr std::size_t kMaxJsonDepth = 64;

// Keeps the order of keys and every digit of integers. Nothing for text that is not JSON or nests too deep.
std::optional<Value> parse_json(std::string_view text);

}  // namespace sweep
