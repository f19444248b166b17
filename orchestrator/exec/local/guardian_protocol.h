#pragma once

// What the orchestrator and a guardian say to each other. A message's first word is its kind.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/base/units.h"
#include "orchestrator/platform/spawn.h"

namespace sweep::guardian {

using Words = std::vector<std::string>;

// The argv[0] and name that make `sweep` a guardian. `pkill sweep` must not match it.
inline constexpr const char* kProcessName = "trial-guardian";

// To the guardian.
inline constexpr const char* kLaunch = "launch";      // a Job, with the descriptors for stdout and stderr
inline constexpr const char* kTemplate = "template";  // a Job: the process that later ones are forked from
inline constexpr const char* kSignal = "signal";  // SIGTERM, SIGKILL, SIGSTOP or SIGCONT, for the whole tree

// As a signal: the same as SIGTERM, but nothing is sent.
inline constexpr int kSignalledAlready = 0;

// From it.
inline constexpr const char* kStarted = "started";  // the pid, the monotonic time, and whether it was forked
inline constexpr const char* kWarning = "warning";  // a text
inline constexpr const char* kEnded = "ended";      // an Ending; no process of the tree is left

struct Job {
  SpawnRequest request;
  std::int64_t memory_limit = 0;  // 0: none
};

struct Ending {
  Spawned spawned;
  int wait_status = 0;
  bool was_stopped = false;  // it was still running when asked to end
  bool passed_memory_limit = false;
  bool machine_ran_out_of_memory = false;
  bool handled_sigterm = false;
  Seconds cpu_seconds = 0;
  std::int64_t peak_bytes = 0;
  std::int64_t minor_faults = 0;
  std::int64_t major_faults = 0;
  std::int64_t read_bytes = 0;
  std::int64_t written_bytes = 0;
};

Words encode(const char* kind, const Job& job);
Words encode(const Ending& ending);
Job decode_job(const Words& words);
Ending decode_ending(const Words& words);

}  // namespace sweep::guardian
