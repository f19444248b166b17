#pragma once

#include <cstdint>

namespace sweep {

// Asks for SIGTERM when the thread that started this process ends. Returns false if `parent` is not the pid
// of our parent, as when that has ended already.
bool terminate_with_parent(std::int64_t parent);

}  // namespace sweep
