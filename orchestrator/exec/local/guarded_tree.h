#pragma once

#include <functional>
#include <optional>
#include <string>

#include "orchestrator/exec/local/guardian_protocol.h"
#include "orchestrator/platform/process_table.h"

namespace sweep::guardian {

// One attempt's processes, seen from their guardian: all the calling process's descendants but the
// subtrees of the bystanders, such as a template.
class GuardedTree {
 public:
  GuardedTree(pid_t leader, std::int64_t memory_limit, std::vector<pid_t> bystanders);

  // Collects the children that have ended.
  void reap();

  void signal(int signal);

  // Until something is due that no child's exit will announce.
  std::optional<Seconds> time_to_next_check() const;
  void check_memory_if_due();

  // Normally when the leader exits. After SIGTERM the others may use the grace period too,
  // since the leader is often a shell that dies at once while its child saves a checkpoint.
  bool has_ended() const {
    return leader_has_exited_ && (!has_children_ || monotonic_seconds() >= spared_until_);
  }

  // Kills what is left, and returns when it is gone.
  Ending finish(const std::function<void(const std::string&)>& warn);

 private:
  std::vector<ProcessInfo> whole_tree() const;
  void deliver(int signal) const;
  std::int64_t memory_in_use() const;

  pid_t leader_;
  std::vector<pid_t> bystanders_;
  std::int64_t memory_limit_;
  Seconds next_memory_check_;
  std::optional<std::int64_t> earlier_memory_kills_;
  bool leader_has_exited_ = false;
  bool has_children_ = true;
  Seconds spared_until_ = 0;  // the others, once the leader has exited
  Ending ending_;
};

}  // namespace sweep::guardian
