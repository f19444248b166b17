#pragma once

#include "orchestrator/model/events.h"
#include "orchestrator/profiling/profiler.h"

namespace sweep {

// Divides an attempt's samples among its epochs and its windows of steps.
class EpochProfiler {
 public:
  EpochProfiler(Profiler& profiler, pid_t leader, SourceFiles::Setup files)
      : profiler_(profiler), id_(profiler.begin(leader, std::move(files))) {}
  EpochProfiler(const EpochProfiler&) = delete;
  ~EpochProfiler() { profiler_.end(id_); }

  // Gives the epoch the samples since the last report.
  void on_epoch(const EpochReport& report);

  // The encoded profile of a reading's epochs. It forgets the epochs before them.
  std::string profile_of(const UsageReport& reading);
  // The same, for a window that has just ended.
  std::string profile_of(const StepWindow& window);

 private:
  void collect();

  Profiler& profiler_;
  std::int64_t id_;
  std::int64_t latest_epoch_ = 0;
  Profile in_epoch_;
  Profile in_window_;
  std::map<std::int64_t, Profile> by_epoch_;
};

}  // namespace sweep
