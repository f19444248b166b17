#pragma once

#include <cstdint>

namespace sweep {

// Raises the soft limit on open files until `wanted` more fit, as far as the hard limit allows. Returns how
// many more fit. It goes no higher than needed, because trials inherit the limit.
std::int64_t make_room_for_descriptors(std::int64_t wanted);

}  // namespace sweep
