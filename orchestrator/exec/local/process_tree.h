#pragma once

#include <sys/resource.h>

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "orchestrator/exec/local/guardian_protocol.h"
#include "orchestrator/platform/process_table.h"

namespace sweep::guardian {

// Adds what a process used, as `wait4` gives it, to the totals.
void add_usage(const rusage& usage, EndInfo& end);

// One attempt's processes, as their guardian sees them: all the descendants of the calling process, which
// must be a subreaper. The leader is the process that was started, and has a process group of its own.
class ProcessTree {
 public:
  // The `excluded` children, such as a template, and their descendants are not part of the tree.
  ProcessTree(pid_t leader, std::vector<pid_t> excluded) : leader_(leader), excluded_(std::move(excluded)) {}

  // Reads all of /proc, so it is slow.
  std::vector<ProcessInfo> list() const;

  // Collects the children that have exited.
  void reap();

  void signal(int signal) const;

  // Normally the other processes are killed when the leader exits. During a grace period they are not,
  // because the leader is often a shell that dies at once while its child saves a checkpoint.
  void let_others_outlive_leader() { others_may_run_until_ = INFINITY; }
  void kill();

  bool has_ended() const {
    return has_leader_exited_ && (!has_children_ || monotonic_seconds() >= others_may_run_until_);
  }
  // When `has_ended` becomes true if no more children exit, on the monotonic clock.
  Seconds ends_at() const { return has_leader_exited_ ? others_may_run_until_ : INFINITY; }

  // Notes whether the leader has a SIGTERM handler now. `reap` checks too, but Python removes its handlers
  // before it exits.
  void check_for_sigterm_handler();

  // Kills the remaining processes, and blocks until they are gone. Returns the leader's status and the
  // totals.
  EndInfo finish(const std::function<void(const std::string&)>& warn);

 private:
  pid_t leader_;
  std::vector<pid_t> excluded_;
  bool has_leader_exited_ = false;
  bool has_children_ = true;
  Seconds others_may_run_until_ = 0;
  EndInfo end_;
};

}  // namespace sweep::guardian
