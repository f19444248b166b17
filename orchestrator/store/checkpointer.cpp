#include "orchestrator/store/checkpointer.h"

#include <algorithm>

namespace sweep {
namespace {

constexpr Seconds kMaxUnsyncedTime = 0.5;
// A copy that is made during a merge may be torn, so merges are spaced out.
constexpr Seconds kMaxUnmergedTime = 2;
// With this many commits the log has a few megabytes, and reusing it is quicker than growing it.
constexpr int kMaxUnmergedCommits = 200;
constexpr Seconds kQuietTime = 1;
constexpr Seconds kLongWait = 2;
constexpr Seconds kOverdueTime = 5;

}  // namespace

void Checkpointer::note_commit() {
  committed_at_ = monotonic_seconds();
  if (!unsynced_since_) unsynced_since_ = committed_at_;
  if (!unmerged_since_) unmerged_since_ = committed_at_;
  ++unmerged_commits_;
  is_truncation_due_ = true;
}

void Checkpointer::run_due_work() {
  const Seconds now = monotonic_seconds();
  if (now - unsynced_since_.value_or(now) >= kMaxUnsyncedTime) sync();

  // An idle run empties its log. If it is killed then, no log is left to spoil a file that is restored later.
  const bool truncates = is_truncation_due_ && now - committed_at_ >= kQuietTime;
  const Seconds behind = now - unmerged_since_.value_or(now);
  const bool is_due = truncates || behind >= kMaxUnmergedTime || unmerged_commits_ >= kMaxUnmergedCommits;
  if (!is_due || now < next_try_at_) return;

  // No trial starts while we wait, so the long wait for slow readers is tried less and less often.
  const bool waits_long = behind >= std::max(long_wait_after_, kMaxUnmergedTime + kTick);
  if (waits_long) long_wait_after_ = 4 * behind;
  merge(waits_long ? kLongWait : kShortWait, truncates && !waits_long);
}

void Checkpointer::sync() {
  if (unsynced_since_) database_.sync();
  unsynced_since_.reset();
}

void Checkpointer::merge(Seconds timeout, bool truncates) {
  next_try_at_ = monotonic_seconds() + kTick;
  if (!database_.checkpoint(timeout, truncates)) return;
  // A merge syncs the log and the file.
  unsynced_since_ = unmerged_since_ = std::nullopt;
  unmerged_commits_ = 0;
  is_truncation_due_ = !truncates;
  next_try_at_ = long_wait_after_ = 0;
}

bool Checkpointer::is_overdue() const {
  return unmerged_since_ && monotonic_seconds() - *unmerged_since_ > kOverdueTime;
}

}  // namespace sweep
