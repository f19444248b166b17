#include "orchestrator/exec/local/exit_diagnosis.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include "orchestrator/base/text.h"
#include "orchestrator/exec/local/invocation.h"

namespace sweep {
namespace {

std::string describe_stop(const guardian::EndInfo& end, const Limits& limits) {
  if (end.stop_reason == Reason::kTimeout)
    return fmt::format("it ran past 'timeout' ({})", format_duration(*limits.timeout));
  if (end.stop_reason == Reason::kStalled)
    return fmt::format("it printed nothing for 'stall_timeout' ({})", format_duration(*limits.stall_timeout));
  if (end.stop_reason == Reason::kMemory)
    return fmt::format("it reached {}, past 'memory' ({})", format_size(end.peak_bytes),
                       format_size(*limits.memory_bytes));
  return "";
}

}  // namespace

Exit make_exit(const guardian::EndInfo& end, const Limits& limits, const SpawnRequest& request) {
  if (end.is_folder_unusable) {
    return {
        .forced_reason = Reason::kSpawn,
        .detail = "its own folder cannot be written to. Fix or remove the folder, and add --retry-failed"};
  }
  if (end.spawned.error != 0)
    return {.forced_reason = Reason::kSpawn, .detail = explain_spawn_failure(request, end.spawned)};

  Exit exit{.forced_reason = end.stop_reason,
            .detail = describe_stop(end, limits),
            .has_sigterm_handler = end.has_sigterm_handler,
            .cpu_seconds = end.cpu_seconds,
            .peak_memory_bytes = end.peak_bytes};
  if (WIFSIGNALED(end.wait_status)) {
    exit.signal = WTERMSIG(end.wait_status);
  } else {
    exit.code = WEXITSTATUS(end.wait_status);
  }
  if (end.machine_ran_out_of_memory) {
    exit.forced_reason = Reason::kMemory;
    exit.detail =
        fmt::format("it was killed at {}, as the kernel ran out of memory", format_size(end.peak_bytes));
  }
  return exit;
}

std::optional<std::string> diagnose_full_disk(const guardian::EndInfo& end, const Exit& exit,
                                              const fs::path& trial_folder) {
  if (exit.code == 0 || exit.forced_reason || !end.is_disk_full) return std::nullopt;
  return fmt::format("the disk that holds {} is full", trial_folder.string());
}

}  // namespace sweep
