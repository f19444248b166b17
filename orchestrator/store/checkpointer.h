#pragma once

#include <optional>

#include "orchestrator/store/database.h"

namespace sweep {

// Decides when a run's commits are synced to the disk, and when they are merged into the main file. People
// copy and move that file without the write-ahead log, so it must not fall far behind.
class Checkpointer {
 public:
  // `run_due_work` must be called at least this often.
  static constexpr Seconds kTick = 0.5;

  // `database` must outlive this. Its earlier commits count as just made.
  explicit Checkpointer(Database& database) : database_(database) {}

  void note_commit();

  // All three throw DatabaseError, and may then be called again.
  void run_due_work();
  void sync();
  void merge_now() { merge(kShortWait, true); }

  bool has_unsynced_commits() const { return unsynced_since_.has_value(); }
  // The first commit after a merge starts the log again, and has to wait for the disk.
  bool is_next_commit_slow() const { return unmerged_commits_ == 0; }
  // Whether other connections have kept commits out of the main file for more than five seconds.
  bool is_overdue() const;

 private:
  static constexpr Seconds kShortWait = 0.05;

  void merge(Seconds timeout, bool truncates);

  Database& database_;
  Seconds committed_at_ = monotonic_seconds();
  std::optional<Seconds> unsynced_since_ = committed_at_;
  std::optional<Seconds> unmerged_since_ = committed_at_;
  int unmerged_commits_ = 0;
  bool is_truncation_due_ = true;
  Seconds next_try_at_ = 0;      // after a merge that was blocked
  Seconds long_wait_after_ = 0;  // how far behind the file must be for the next long wait
};

}  // namespace sweep
