#pragma once

#include <cstdint>
#include <string_view>

namespace sweep::cpython {

// The line of the instruction that is `offset` bytes into a code object of Python 3.`minor`. An instruction
// with no line of its own gets that of the one before it.
int line_at(int minor, std::string_view table, int first_line, std::int64_t offset);

}  // namespace sweep::cpython
