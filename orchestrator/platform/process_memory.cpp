#include "orchestrator/platform/process_memory.h"

#include <cmath>
#include <fstream>
#include <utility>

#include "orchestrator/platform/kernel_files.h"

namespace sweep {
namespace {

std::optional<std::int64_t> count_after(const fs::path& file, std::string_view label) {
  const double count = number_after(read_kernel_text(file), label);
  return std::isnan(count) ? std::nullopt : std::optional(static_cast<std::int64_t>(count));
}

// Line by line, because the file has about a kilobyte for each of thousands of mappings.
std::optional<std::int64_t> sum_over_mappings(const fs::path& smaps, std::string_view label) {
  std::optional<std::int64_t> total;
  std::ifstream file(smaps);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(label))
      total = total.value_or(0) + static_cast<std::int64_t>(std::fmax(number_after(line, label), 0));
  }
  return total;
}

}  // namespace

std::optional<std::int64_t> proportional_bytes(pid_t pid, const fs::path& root) {
  const fs::path folder = root / "proc" / std::to_string(pid);
  std::optional<std::int64_t> kibibytes = count_after(folder / "smaps_rollup", "Pss:");
  if (!kibibytes) kibibytes = sum_over_mappings(folder / "smaps", "Pss:");  // before Linux 4.14
  return kibibytes ? std::optional(*kibibytes * 1024) : std::nullopt;
}

std::optional<std::int64_t> out_of_memory_kills(const fs::path& root) {
  return count_after(root / "proc/vmstat", "oom_kill ");
}

void OutOfMemoryKills::mark_start() {
  constexpr Seconds kMaxAge = 0.1;
  const Seconds now = monotonic_seconds();
  if (read_at_ && now < *read_at_ + kMaxAge) return;
  count_ = out_of_memory_kills();
  read_at_ = now;
}

bool OutOfMemoryKills::has_risen() {
  const auto earlier = std::exchange(count_, out_of_memory_kills());
  return count_ > earlier;
}

}  // namespace sweep
