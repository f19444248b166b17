#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/base/file.h"

// Parsers for the text files in /proc and /sys. A missing or unreadable file gives an empty string, or NaN.
namespace sweep {

std::string read_kernel_text(const fs::path& file);  // trimmed
double read_kernel_number(const fs::path& file);

// The number that follows `label`, which starts a line or a word.
double number_after(std::string_view text, std::string_view label);

// The numbers that begin a text, separated by blanks.
std::vector<double> leading_numbers(std::string_view text);

struct NumberedEntry {
  int number = 0;
  std::uint64_t inode = 0;
};
// The processes in /proc, or the threads in a process's `task`.
std::vector<NumberedEntry> numbered_entries(const fs::path& folder);

// The units of /proc/stat and /proc/PID/stat.
double seconds_per_tick();
double bytes_per_page();

}  // namespace sweep
