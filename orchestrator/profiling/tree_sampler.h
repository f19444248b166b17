#pragma once

#include "orchestrator/platform/process_table.h"
#include "orchestrator/profiling/heap_census.h"
#include "orchestrator/profiling/thread_movement.h"

namespace sweep {

// Samples the Python processes of one attempt.
//
// The attempt's time is that of one thread: the main one of the first process that runs the user's code.
// While that waits for other threads or processes, its time is divided among those of them that are busy.
// If it never leaves one line, another thread or process is probably the one that trains.
class TreeSampler {
 public:
  // `symbols` must outlive the sampler.
  TreeSampler(pid_t leader, SourceFiles::Setup files, SymbolFinder& symbols);

  // The stacks that share this moment. It is empty if no Python is running, or none could be read.
  std::vector<Stack> sample(bool has_reported);

  // Call it right after a sample that was not empty. Returns what has been growing.
  std::vector<Accumulation> take_census();

  bool has_python() const;

 private:
  struct Process {
    pid_t pid = 0;
    std::int64_t start_ticks = 0;
    int depth = 0;  // in the tree
    Seconds seen_at = 0;
    Seconds next_attach_at = 0;
    std::optional<cpython::Interpreter> python;
  };

  void scan_if_due();
  // Returns nullptr unless the process runs a Python that can be read now.
  cpython::Interpreter* read(Process& process);
  std::optional<ThreadStack> stack_of(cpython::Interpreter& python, Address thread,
                                      bool adopts_package = false);
  Process* sample_main_thread();
  std::vector<ThreadStack> other_threads(cpython::Interpreter& python);
  std::vector<Stack> busy_workers(Process& waiting);
  std::vector<Stack> in_place_of_idle_main();

  SourceFiles files_;
  SymbolFinder& symbols_;
  DescendantFinder descendants_;
  std::vector<Process> processes_;  // parents come first
  std::string last_pid_;
  Seconds next_scan_at_ = 0;

  pid_t main_pid_ = 0;
  ThreadStack main_;  // the latest sample
  ThreadMovement main_movement_;
  std::map<std::pair<pid_t, Address>, ThreadMovement> other_movements_;
  bool has_seen_users_code_ = false;
  HeapCensus census_;
};

}  // namespace sweep
