#pragma once

#include <cstddef>

namespace sweep {

// A trial's standard output and standard error.
enum class Stream : std::size_t { kOutput, kErrors };

constexpr std::size_t index_of(Stream stream) {
  return static_cast<std::size_t>(stream);
}

}  // namespace sweep
