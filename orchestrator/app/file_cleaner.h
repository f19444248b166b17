#pragma once

#include <future>
#include <mutex>
#include <set>

#include "orchestrator/app/trial_files.h"

namespace sweep {

struct RemovedFiles {
  std::int64_t trials = 0;  // that had any
  std::int64_t bytes = 0;
  std::optional<std::string> problem;

  void remove(const TrialFolders& trial);
};

// Applies a run's `keep`. It deletes on a thread of its own, since a large checkpoint can take seconds.
// Only one thread at a time may call it.
class FileCleaner {
 public:
  explicit FileCleaner(std::int64_t keep) : keep_(keep) {}

  // Starts to remove the files of the trials that have dropped out of the best. It does not wait.
  void update(const SweepReader& reader);

  // Waits until they are removed.
  RemovedFiles finish();

 private:
  void work();

  std::int64_t keep_;
  std::set<std::int64_t> seen_;
  RemovedFiles removed_;  // only the worker uses it while that runs

  std::mutex mutex_;  // guards the next two
  std::vector<TrialFolders> queue_;
  bool is_working_ = false;

  std::future<void> worker_;  // last, because its destructor waits
};

}  // namespace sweep
