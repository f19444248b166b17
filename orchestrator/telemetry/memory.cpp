#include "orchestrator/telemetry/memory.h"

#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"

namespace sweep {
namespace {

std::optional<std::int64_t> number_after(const fs::path& file, std::string_view label) {
  const std::string text = try_read_file(file).value_or("");
  const auto found = text.find(label);
  if (found == std::string::npos) return std::nullopt;
  const std::string_view rest = trim(std::string_view(text).substr(found + label.size()));
  return parse_integer(rest.substr(0, rest.find_first_of(" \n")));
}

}  // namespace

std::optional<std::int64_t> proportional_bytes(pid_t pid, const fs::path& root) {
  const auto kibibytes = number_after(root / "proc" / std::to_string(pid) / "smaps_rollup", "\nPss:");
  return kibibytes ? std::optional(*kibibytes * 1024) : std::nullopt;
}

std::optional<std::int64_t> out_of_memory_kills(const fs::path& root) {
  return number_after(root / "proc/vmstat", "\noom_kill ");
}

}  // namespace sweep
