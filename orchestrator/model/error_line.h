#pragma once

#include <string>
#include <string_view>

namespace sweep {

// Finds the line that names a failed program's error, in the ends of its two streams. That is seldom the last
// line, since libraries add advice and trackers say farewell. Returns an empty text if no line seems to.
// A program that exited by itself has usually just said why, so then even its plain last words count.
std::string find_error_line(std::string_view standard_error, std::string_view standard_output = "",
                            bool has_exited = true);

// The same for two errors that differ only in their numbers, such as the size of a failed allocation.
std::string error_group_key(std::string_view error_line);

}  // namespace sweep
