#include "orchestrator/platform/kernel_files.h"

#include <dirent.h>
#include <unistd.h>

#include <cmath>
#include <memory>

#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"

namespace sweep {

std::string read_kernel_text(const fs::path& file) {
  return std::string(trim(try_read_file(file).value_or("")));
}

double read_kernel_number(const fs::path& file) {
  return parse_real(read_kernel_text(file)).value_or(NAN);
}

double number_after(std::string_view text, std::string_view label) {
  for (auto at = text.find(label); at != std::string_view::npos; at = text.find(label, at + 1)) {
    if (at > 0 && text[at - 1] != '\n' && text[at - 1] != ' ') continue;
    const std::string_view rest = trim(text.substr(at + label.size()));
    return parse_real(rest.substr(0, rest.find_first_of(" \n"))).value_or(NAN);
  }
  return NAN;
}

std::vector<double> leading_numbers(std::string_view text) {
  std::vector<double> numbers;
  for (const std::string_view word : split(trim(text), ' ')) {
    if (word.empty()) continue;
    const auto number = parse_real(word);
    if (!number) break;
    numbers.push_back(*number);
  }
  return numbers;
}

std::vector<NumberedEntry> numbered_entries(const fs::path& folder) {
  std::vector<NumberedEntry> entries;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(folder.c_str()), ::closedir);
  while (const dirent* entry = listing ? ::readdir(listing.get()) : nullptr) {
    if (const auto number = parse_integer(entry->d_name))
      entries.push_back({static_cast<int>(*number), entry->d_ino});
  }
  return entries;
}

double seconds_per_tick() {
  return 1.0 / static_cast<double>(::sysconf(_SC_CLK_TCK));
}

double bytes_per_page() {
  return static_cast<double>(::sysconf(_SC_PAGESIZE));
}

}  // namespace sweep
