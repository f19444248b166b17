#include "orchestrator/app/this_host.h"

#include <fmt/format.h>
#include <unistd.h>

#include <set>

#include "orchestrator/app/messages.h"
#include "orchestrator/base/environment.h"
#include "orchestrator/base/error.h"
#include "orchestrator/platform/network.h"
#include "orchestrator/platform/parent_death.h"

namespace sweep {
namespace {

class ThisHost : public Host {
 public:
  bool is_on_network(const fs::path& folder) const override { return is_on_network_file_system(folder); }

  Activity activity_of(const Runner& runner, const fs::path& database,
                       const fs::path& sweep_folder) const override {
    if (runner.host != host_name()) return Activity::kElsewhere;
    const bool is_alive =
        FileLock::is_held(sweep_lock_file(sweep_folder)) || is_using_database(runner, database);
    return is_alive ? Activity::kRunning : Activity::kDead;
  }

  bool is_suspended(const Runner& runner) const override {
    return process_info(runner.pid).value_or(ProcessInfo()).is_suspended;
  }
};

}  // namespace

const Host& this_host() {
  static const ThisHost kHost;
  return kHost;
}

Database open_database(const fs::path& file, Database::Access access) {
  // One command may open the database several times.
  static std::set<std::string> shown;
  return {file, access, this_host(), [](const std::string& message) {
            if (shown.insert(message).second) warn(message);
          }};
}

Runner this_runner() {
  return {host_name(), pid_namespace_id(), ::getpid(),
          process_info(::getpid()).value_or(ProcessInfo()).start_ticks};
}

std::optional<ProcessInfo> local_process(const Runner& runner) {
  if (runner.pid_namespace != pid_namespace_id()) return std::nullopt;
  return ProcessInfo{.pid = runner.pid, .start_ticks = runner.start_ticks};
}

void stop_with_parent(std::int64_t parent) {
  if (!terminate_with_parent(parent))
    throw UsageError(
        fmt::format("--parent {}: that process did not start this one, or it has ended", parent));
}

fs::path sweep_lock_file(const fs::path& sweep_folder) {
  return sweep_folder / "runner.lock";
}

bool is_using_database(const Runner& runner, const fs::path& database) {
  const auto process = local_process(runner);
  return process && runner.pid != ::getpid() && is_running(*process) && has_open(runner.pid, database);
}

}  // namespace sweep
