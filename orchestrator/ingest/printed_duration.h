#pragma once

#include <optional>
#include <string_view>

#include "orchestrator/base/units.h"

namespace sweep {

// Reads the duration that a text begins with: "12.5", "12.5s", "250 ms", "1m 5s", "2.5 minutes", "01:05" or
// "0:01:05". A bare number is seconds. Returns nothing if it has another unit, such as "s/it".
std::optional<Seconds> read_printed_duration(std::string_view text);

}  // namespace sweep
