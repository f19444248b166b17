#pragma once

#include <sys/types.h>

#include <memory>
#include <thread>

#include "orchestrator/model/profile.h"
#include "orchestrator/profiling/source_files.h"

namespace sweep {

// Samples the Python stacks of running attempts by reading their memory, so nothing runs inside them and they
// are never paused. It works on a thread of its own, and limits that to a fixed share of a core for each.
//
// Call it from one thread. The destructor waits up to a second for its thread, and detaches it if it is
// stuck.
class Profiler {
 public:
  Profiler();
  Profiler(const Profiler&) = delete;
  ~Profiler();

  // Starts sampling the process and its descendants, and returns an id. `files` is used on the other thread.
  std::int64_t begin(pid_t leader, SourceFiles::Setup files);
  void end(std::int64_t id);

  // The samples since the last call.
  Profile take(std::int64_t id);

 private:
  struct ProfilerState;

  std::shared_ptr<ProfilerState> shared_;
  std::int64_t next_id_ = 0;
  std::thread thread_;
};

}  // namespace sweep
