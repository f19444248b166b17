#pragma once

// Parses and formats numbers, durations and sizes, and reads the clocks.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sweep {

using Seconds = double;

// These return nothing unless the whole text is a number. `parse_real` also accepts "nan" and "inf".
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_real(std::string_view text);

std::optional<Seconds> parse_duration(std::string_view text);   // "90", "90s", "1h30m"
std::optional<std::int64_t> parse_size(std::string_view text);  // "512MB", "4GiB", "4G"

std::string format_count(std::int64_t count);  // "14,580"
std::string format_number(double value);       // Six significant digits; whole numbers in full.
std::string format_duration(Seconds seconds);  // "0.52s", "3m05s", "2d04h"
std::string format_size(std::int64_t bytes);   // "1.5 GiB"

// The current time as "2031-04-05T06:07:08.123Z", a form that SQLite's date functions accept.
std::string utc_timestamp();

// Time since an arbitrary origin. It does not advance while the machine is suspended.
Seconds monotonic_seconds();

// The CPU time that the calling thread has used.
Seconds thread_cpu_seconds();

}  // namespace sweep
