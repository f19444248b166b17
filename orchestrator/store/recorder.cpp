#include "orchestrator/store/recorder.h"

#include <fcntl.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <utility>

#include "orchestrator/base/threads.h"

namespace sweep {
namespace {

// Entries that nobody waits for share a transaction with those that follow within this time.
constexpr std::chrono::milliseconds kBatchingDelay{10};
constexpr Seconds kMaxUnsyncedTime = 0.5;
constexpr Seconds kLockTimeout = 1;

// With this many entries queued, `write` waits. That slows a trial that reports faster than SQLite can store.
constexpr std::size_t kMaxQueueLength = 20'000;
// Under another program's lock `write` never waits. Instead, with this many entries queued, no new trial
// starts.
constexpr std::size_t kMaxBacklog = 100'000;

// The size of a file that is deleted when the disk fills, so that the last results and the reason for
// stopping still fit.
constexpr off_t kReserveBytes = 1 << 20;

template <typename T>
void move_onto(std::vector<T>& from, std::vector<T>& to) {
  std::ranges::move(from, std::back_inserter(to));
  from.clear();
}

}  // namespace

Recorder::Recorder(Database& database, const StoredSweep& sweep, Handlers handlers)
    : database_(database),
      writer_(database, sweep),
      handlers_(std::move(handlers)),
      reserve_(sweep.folder / "reserve") {
  ::posix_fallocate(try_open(reserve_, O_WRONLY | O_CREAT).get(), 0, kReserveBytes);
  database_.set_lock_timeout(kLockTimeout);
  thread_ = std::thread([this] { work(); });
}

Recorder::~Recorder() {
  {
    const std::lock_guard lock(queue_mutex_);
    is_destroyed_ = true;
  }
  queue_changed_.notify_all();
  thread_.join();
  std::error_code ignored;
  fs::remove(reserve_, ignored);
}

void Recorder::write(JournalEntry entry) {
  std::unique_lock lock(queue_mutex_);
  queue_changed_.wait(lock, [&] { return queued_.entries.size() < kMaxQueueLength || is_locked_; });
  queued_.entries.push_back(std::move(entry));
  if (queued_.entries.size() == 1) queue_changed_.notify_all();
}

void Recorder::when_written(std::function<void()> callback) {
  const std::lock_guard lock(queue_mutex_);
  queued_.callbacks.push_back(std::move(callback));
  queue_changed_.notify_all();
}

void Recorder::close(std::function<void()> callback) {
  const std::lock_guard lock(queue_mutex_);
  queued_.on_closed = std::move(callback);
  queue_changed_.notify_all();
}

void Recorder::work() {
  block_signals_in_this_thread();

  Batch batch;
  for (bool goes_on = true; goes_on;) {
    goes_on = take_queued(batch);
    const bool is_done = try_commit(batch);
    if (is_done) batch.entries.clear();
    if (batch.entries.size() < kMaxBacklog) {
      for (auto& callback : std::exchange(batch.callbacks, {})) handlers_.post(std::move(callback));
    }
    const bool is_last = is_done && batch.on_closed;
    sync_if_due(is_last);
    if (is_last) handlers_.post(std::exchange(batch.on_closed, {}));
  }
}

bool Recorder::take_queued(Batch& batch) {
  std::unique_lock lock(queue_mutex_);
  const auto is_urgent = [&] { return !queued_.callbacks.empty() || queued_.on_closed || is_destroyed_; };
  const auto has_work = [&] { return is_urgent() || !queued_.entries.empty() || is_locked_; };
  if (unsynced_since_) {
    queue_changed_.wait_for(
        lock, std::chrono::duration<Seconds>(*unsynced_since_ + kMaxUnsyncedTime - monotonic_seconds()),
        has_work);
  } else {
    queue_changed_.wait(lock, has_work);
  }
  queue_changed_.wait_for(lock, kBatchingDelay, is_urgent);
  move_onto(queued_.entries, batch.entries);
  move_onto(queued_.callbacks, batch.callbacks);
  if (queued_.on_closed) batch.on_closed = std::exchange(queued_.on_closed, {});
  queue_changed_.notify_all();
  return !is_destroyed_;
}

// False when the batch must be tried again.
bool Recorder::try_commit(const Batch& batch) {
  if (has_given_up_ || (batch.entries.empty() && !batch.on_closed)) return true;
  try {
    const auto in_transaction = pause();
    writer_.write(batch.entries, static_cast<bool>(batch.on_closed));
    if (!unsynced_since_) unsynced_since_ = monotonic_seconds();
  } catch (const DatabaseError& error) {
    if (error.is_busy()) {
      set_locked(true);
      return false;
    }
    fail(error.what());
    std::error_code ignored;
    if (error.is_out_of_space() && fs::remove(reserve_, ignored)) return try_commit(batch);
    has_given_up_ = true;
  } catch (const std::exception& error) {
    fail(error.what());
    has_given_up_ = true;
  }
  set_locked(false);
  return true;
}

void Recorder::sync_if_due(bool is_last) {
  if (!unsynced_since_ || (!is_last && monotonic_seconds() < *unsynced_since_ + kMaxUnsyncedTime)) return;
  unsynced_since_.reset();
  try {
    database_.sync();
  } catch (const DatabaseError& error) {
    fail(error.what());
  }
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
