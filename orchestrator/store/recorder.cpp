#include "orchestrator/store/recorder.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <utility>

#include "orchestrator/base/threads.h"
#include "orchestrator/store/assessor.h"

namespace sweep {
namespace {

// Entries that nobody waits for share a transaction with those that follow within this time.
constexpr std::chrono::milliseconds kBatchingDelay{10};
constexpr Seconds kLockTimeout = 1;
// With more entries than this, a commit takes over a millisecond, and is left to the thread.
constexpr std::size_t kMaxDirectCommit = 200;

// With this many entries queued, `write` waits. That slows a trial that reports faster than SQLite can store.
constexpr std::size_t kMaxQueueLength = 20'000;
// Under another program's lock `write` never waits. Instead, with this many entries queued, no new trial
// starts.
constexpr std::size_t kMaxBacklog = 100'000;

// The size of a file that is deleted when the disk fills, so that the last results and the reason for
// stopping still fit.
constexpr off_t kReserveBytes = 1 << 20;

// Returns nothing if there is no such file, and 0 if that is not known.
std::optional<std::uint64_t> inode_of(const fs::path& file) {
  struct stat status {};
  return ::stat(file.c_str(), &status) != 0 && errno == ENOENT ? std::nullopt : std::optional(status.st_ino);
}

template <typename T>
void move_onto(std::vector<T>& from, std::vector<T>& to) {
  std::ranges::move(from, std::back_inserter(to));
  from.clear();
}

}  // namespace

Recorder::Recorder(Database& database, const StoredSweep& sweep, const SweepSpec& spec, Handlers handlers)
    : database_(database),
      sweep_(sweep),
      spec_(spec),
      handlers_(std::move(handlers)),
      reserve_file_(sweep.folder / "reserve"),
      inode_(inode_of(database.path())),
      writer_(database, sweep),
      checkpointer_(database),
      added_points_(sweep.id, spec.space) {
  ::posix_fallocate(try_open(reserve_file_, O_WRONLY | O_CREAT).get(), 0, kReserveBytes);
  thread_ = std::thread([this] { work(); });
}

Recorder::~Recorder() {
  {
    const std::lock_guard lock(queue_mutex_);
    is_destroyed_ = true;
  }
  queue_changed_.notify_all();
  thread_.join();
  release_reserve();
}

void Recorder::write(JournalEntry entry) {
  std::unique_lock lock(queue_mutex_);
  queue_changed_.wait(lock, [&] { return queued_.weight < kMaxQueueLength || is_locked_; });
  queued_.weight += weight_of(entry);
  queued_.entries.push_back(std::move(entry));
  if (std::exchange(is_thread_idle_, false)) queue_changed_.notify_all();
}

void Recorder::when_written(std::function<void()> callback) {
  const std::unique_lock database_lock(database_mutex_, std::try_to_lock);
  {
    const std::lock_guard lock(queue_mutex_);
    queued_.callbacks.push_back(std::move(callback));
    // Every commit on a network waits for the disk.
    const bool is_quick = database_lock && !is_locked_ && !checkpointer_.is_next_commit_slow() &&
                          !database_.is_on_network() && queued_.weight <= kMaxDirectCommit;
    if (!is_quick) return queue_changed_.notify_all();
  }
  commit_queued(0);
}

std::optional<std::string> Recorder::check_location() const {
  const auto inode = inode_of(database_.path());
  if (inode == inode_ || inode == 0U) return std::nullopt;
  return database_.path().string() + " was removed or renamed while in use";
}

void Recorder::close(std::function<void()> callback) {
  const std::lock_guard lock(queue_mutex_);
  queued_.on_closed = std::move(callback);
  queue_changed_.notify_all();
}

void Recorder::work() {
  block_signals_in_this_thread();
  for (bool goes_on = true; goes_on;) {
    goes_on = wait_for_work();
    const std::lock_guard database_lock(database_mutex_);
    commit_queued(kLockTimeout);
    maintain_file(false);
    if (goes_on) let_results_be_read();
    if (goes_on) poll_added_points();

    const std::lock_guard lock(queue_mutex_);
    is_thread_idle_ = !checkpointer_.has_unsynced_commits() && !is_locked_ && queued_.entries.empty();
  }
}

// Returns false when the recorder is being destroyed.
bool Recorder::wait_for_work() {
  std::unique_lock lock(queue_mutex_);
  const auto is_urgent = [&] { return !queued_.callbacks.empty() || queued_.on_closed || is_destroyed_; };
  queue_changed_.wait_for(lock, std::chrono::duration<Seconds>(Checkpointer::kTick),
                          [&] { return is_urgent() || !is_thread_idle_; });
  queue_changed_.wait_for(lock, kBatchingDelay, is_urgent);
  return !is_destroyed_;
}

void Recorder::commit_queued(Seconds lock_timeout) {
  {
    const std::lock_guard lock(queue_mutex_);
    if (queued_.weight >= kMaxQueueLength) queue_changed_.notify_all();
    uncommitted_.weight += std::exchange(queued_.weight, 0);
    move_onto(queued_.entries, uncommitted_.entries);
    move_onto(queued_.callbacks, uncommitted_.callbacks);
    if (queued_.on_closed) uncommitted_.on_closed = std::exchange(queued_.on_closed, {});
  }
  database_.set_lock_timeout(lock_timeout);
  const bool is_done = try_commit();
  // A lock that we have not waited for may be brief. The thread tries again, and does wait.
  if (!is_done && lock_timeout == 0) return;
  set_locked(!is_done);

  if (is_done) {
    uncommitted_.entries.clear();
    uncommitted_.weight = 0;
  }
  const auto awaits_assessment = [](const JournalEntry& entry) {
    const auto* ended = std::get_if<AttemptEnded>(&entry.event);
    return ended != nullptr && ended->wants_assessment;
  };
  if (uncommitted_.weight < kMaxBacklog &&
      (!spec_.needs_assessment() || std::ranges::none_of(uncommitted_.entries, awaits_assessment))) {
    for (auto& callback : std::exchange(uncommitted_.callbacks, {})) handlers_.post(std::move(callback));
  }
  if (is_done && uncommitted_.on_closed) {
    release_reserve();  // the last merge may need the room
    maintain_file(true);
    handlers_.post(std::exchange(uncommitted_.on_closed, {}));
  }
}

// Returns false if the database is locked, so that the commit must be tried again.
bool Recorder::try_commit() {
  if (has_given_up_ || (uncommitted_.entries.empty() && !uncommitted_.on_closed)) return true;
  try {
    commit();
  } catch (const DatabaseError& error) {
    if (error.is_busy()) return false;
    fail(error.what());
    if (error.is_out_of_space() && release_half_of_reserve()) return try_commit();
    give_up();
  } catch (const std::exception& error) {
    fail(describe_error(error));
    give_up();
  }
  return true;
}

void Recorder::commit() {
  Assessments assessments;
  AddedPointReader reader = added_points_;  // it moves on only if the commit succeeds
  std::vector<RequestedPoint> added;
  bool has_ended_attempt = false;
  writer_.write(uncommitted_.entries, static_cast<bool>(uncommitted_.on_closed), [&] {
    for (const JournalEntry& entry : uncommitted_.entries) {
      const auto* ended = std::get_if<AttemptEnded>(&entry.event);
      has_ended_attempt |= ended != nullptr;
      if (ended != nullptr && ended->wants_assessment)
        assessments.merge(assess_trials({database_, sweep_}, spec_, entry.trial));
    }
    // So that a point added during the last trial is not missed.
    if (has_ended_attempt) added = reader.read_new(database_);
  });
  checkpointer_.note_commit();
  has_unread_results_ |= has_ended_attempt;
  added_points_ = reader;
  for (auto& [trial, assessment] : assessments)
    handlers_.post([this, trial = trial, assessment = std::move(assessment)] {
      handlers_.on_assessed(trial, assessment);
    });
  post_added(std::move(added));
}

void Recorder::poll_added_points() {
  if (has_failed_ || !uncommitted_.entries.empty() ||
      monotonic_seconds() < points_polled_at_ + Checkpointer::kTick / 2)
    return;
  points_polled_at_ = monotonic_seconds();
  try {
    post_added(added_points_.read_new(database_));
  } catch (const DatabaseError&) {
    return;  // a fault of the database shows at the next commit
  }
}

void Recorder::post_added(std::vector<RequestedPoint> points) {
  for (RequestedPoint& point : points)
    handlers_.post([this, point = std::move(point)] { handlers_.on_point_added(point); });
}

void Recorder::maintain_file(bool is_closing) {
  try {
    if (is_closing) return checkpointer_.sync();
    checkpointer_.run_due_work();
    if (monotonic_seconds() < move_checked_at_ + Checkpointer::kTick) return;
    move_checked_at_ = monotonic_seconds();
    if (const auto moved = check_location()) {
      fail(*moved);
      // The open file is the moved one, so later commits still reach it.
      checkpointer_.merge_now();
    }
  } catch (const DatabaseError& error) {
    fail(error.what());
    if (error.is_out_of_space()) release_reserve();
    return;
  }
  if (checkpointer_.is_overdue() && uncommitted_.entries.empty() && !has_failed_ &&
      !std::exchange(has_warned_of_reader_, true))
    handlers_.post(handlers_.on_main_file_behind);
}

void Recorder::let_results_be_read() {
  const Seconds began = monotonic_seconds();
  if (!has_unread_results_ || has_failed_ || !uncommitted_.entries.empty() || began < next_read_at_) return;
  has_unread_results_ = false;
  try {
    database_.snapshot([&] { handlers_.read_results(database_); });
  } catch (const std::runtime_error&) {
    return;  // a fault of the database shows at the next commit
  }
  next_read_at_ = began + std::max(Checkpointer::kTick, 200 * (monotonic_seconds() - began));
}

// In parts, because the program that filled the disk may take what is freed first.
bool Recorder::release_half_of_reserve() {
  constexpr std::uintmax_t kMinReserveBytes = 128 << 10;
  std::error_code error;
  const std::uintmax_t size = fs::file_size(reserve_file_, error);
  if (error) return false;
  if (size < kReserveBytes) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  if (size > kMinReserveBytes) fs::resize_file(reserve_file_, size / 2, error);
  return (size > kMinReserveBytes && !error) || release_reserve();
}

void Recorder::give_up() {
  has_given_up_ = true;
  handlers_.post(handlers_.on_results_lost);
}

bool Recorder::release_reserve() {
  std::error_code ignored;
  return fs::remove(reserve_file_, ignored);
}

void Recorder::set_locked(bool is_locked) {
  const std::lock_guard lock(queue_mutex_);
  if (std::exchange(is_locked_, is_locked) == is_locked) return;
  queue_changed_.notify_all();
  handlers_.post([this, is_locked] { handlers_.on_lock(is_locked); });
}

void Recorder::fail(const std::string& message) {
  if (!std::exchange(has_failed_, true)) handlers_.post([this, message] { handlers_.on_failure(message); });
}

}  // namespace sweep
