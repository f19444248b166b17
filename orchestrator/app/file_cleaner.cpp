#include "orchestrator/app/file_cleaner.h"

#include "orchestrator/base/threads.h"
#include "orchestrator/store/retention.h"

namespace sweep {

void RemovedFiles::remove(const TrialFolders& trial) {
  const auto size = size_of_files(trial);
  if (!size) return;
  if (auto left = remove_files(trial)) problem = std::move(left);
  const auto size_left = size_of_files(trial);
  trials += size_left ? 0 : 1;
  bytes += *size - size_left.value_or(0);
}

void FileCleaner::update(const SweepReader& reader) {
  const std::vector<std::int64_t> beyond = trials_beyond_best(reader, keep_, false);
  const std::lock_guard lock(mutex_);
  for (const std::int64_t trial : beyond) {
    // With a higher limit, `--retry-failed` would go on from its checkpoint.
    if (seen_.insert(trial).second && !was_stopped_by_limit(reader, trial))
      queue_.push_back(folders_of(reader, trial));
  }
  if (!queue_.empty() && !std::exchange(is_working_, true))
    worker_ = std::async(std::launch::async, [this] { work(); });
}

void FileCleaner::work() {
  block_signals_in_this_thread();
  for (;;) {
    std::vector<TrialFolders> taken;
    {
      const std::lock_guard lock(mutex_);
      taken.swap(queue_);
      is_working_ = !taken.empty();
      if (!is_working_) return;
    }
    for (const TrialFolders& trial : taken) removed_.remove(trial);
  }
}

RemovedFiles FileCleaner::finish() {
  if (worker_.valid()) worker_.get();
  return removed_;
}

}  // namespace sweep
