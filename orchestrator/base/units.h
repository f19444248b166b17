#pragma once

// Numbers, times and sizes as people write and read them.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sweep {

using Seconds = double;

// The whole text must be the number. `parse_real` also takes "nan" and "inf".
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_real(std::string_view text);

std::optional<Seconds> parse_duration(std::string_view text);   // "90", "90s", "1h30m"
std::optional<std::int64_t> parse_size(std::string_view text);  // "512MB", "4GiB", "4G"

std::string format_count(std::int64_t count);  // "14,580"
std::string format_figure(double value);       // six significant digits
std::string format_duration(Seconds seconds);  // "0.52s", "3m05s", "2d04h"
std::string format_size(std::int64_t bytes);   // "1.5 GiB"

// "2031-04-05T06:07:08.123Z", which SQLite's date functions read.
std::string utc_timestamp();

// Counts from an arbitrary origin, and stands still while the machine sleeps.
Seconds monotonic_seconds();
Seconds thread_cpu_seconds();

}  // namespace sweep
