#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "orchestrator/ports/journal.h"
#include "orchestrator/store/added_points.h"
#include "orchestrator/store/checkpointer.h"
#include "orchestrator/store/entry_writer.h"

namespace sweep {

// The Journal that writes to SQLite.
//
// Whatever can take long happens on the recorder's own thread: waiting for another program's lock, syncing,
// and large or remote commits. But a trial is waiting for `when_written`, and handing over to a thread and
// back takes longer than a small local commit. So while commits come in quick succession, that call makes
// them on the caller's thread.
//
// While another program holds the write lock, `when_written` does not wait for the commit, so that trials go
// on, until the backlog grows too long or a trial awaits its assessment.
class Recorder : public Journal {
 public:
  struct Handlers {
    // Runs a callback on the event loop. Any thread may call it, and the others are called through it.
    std::function<void(std::function<void()>)> post;
    std::function<void(bool is_locked)> on_lock;

    std::function<void(const std::string&)> on_failure;  // the sweep must stop; called once
    std::function<void()> on_main_file_behind = [] {};   // a reader keeps commits in the log; called once
    std::function<void()> on_results_lost = [] {};  // what `when_written` reports from now on was not stored

    // May read the database after attempts have ended. It is called directly, on the recorder's thread, and
    // so seldom that it takes little of that thread's time.
    std::function<void(Database&)> read_results = [](Database&) {};

    // These two come before the callbacks of `when_written` that the same commit allows.
    std::function<void(std::int64_t trial, const Assessment&)> on_assessed = [](std::int64_t,
                                                                                const Assessment&) {};
    std::function<void(const RequestedPoint&)> on_point_added = [](const RequestedPoint&) {};
  };

  // Nothing else may use `database` until the recorder is destroyed. `spec` must outlive it.
  Recorder(Database& database, const StoredSweep& sweep, const SweepSpec& spec, Handlers handlers);
  ~Recorder() override;

  // Blocks only if trials report faster than SQLite can store.
  void write(JournalEntry entry) override;
  void when_written(std::function<void()> callback) override;

  std::optional<std::string> check_location() const override;

  // Records the end of the run, and calls back when everything is on the disk, or writing has failed for
  // good.
  void close(std::function<void()> callback);

  // While this is held no transaction is open, so suspending the process blocks no other program.
  std::unique_lock<std::mutex> pause() { return std::unique_lock(database_mutex_); }

 private:
  struct Batch {
    std::vector<JournalEntry> entries;
    std::size_t weight = 0;  // of the entries; see `weight_of`
    std::vector<std::function<void()>> callbacks;
    std::function<void()> on_closed;
  };

  void work();
  bool wait_for_work();

  // These need `database_mutex_`.
  void commit_queued(Seconds lock_timeout);
  bool try_commit();
  void maintain_file(bool is_closing);
  void let_results_be_read();
  void commit();
  void poll_added_points();
  void post_added(std::vector<RequestedPoint> points);
  bool release_half_of_reserve();
  bool release_reserve();
  void give_up();
  void fail(const std::string& message);

  void set_locked(bool is_locked);

  Database& database_;
  StoredSweep sweep_;
  const SweepSpec& spec_;
  Handlers handlers_;
  fs::path reserve_file_;
  std::optional<std::uint64_t> inode_;

  // Guards the database and the members below it. It is locked before `queue_mutex_`.
  std::mutex database_mutex_;
  EntryWriter writer_;
  Checkpointer checkpointer_;
  AddedPointReader added_points_;
  Seconds points_polled_at_ = 0;
  Batch uncommitted_;  // taken from the queue. It is left here only if the database is locked
  bool has_failed_ = false;
  bool has_given_up_ = false;
  bool has_warned_of_reader_ = false;
  Seconds move_checked_at_ = 0;
  bool has_unread_results_ = false;
  Seconds next_read_at_ = 0;

  // Guards the members below it.
  std::mutex queue_mutex_;
  std::condition_variable queue_changed_;
  Batch queued_;
  bool is_thread_idle_ = false;
  bool is_destroyed_ = false;
  bool is_locked_ = false;

  std::thread thread_;
};

}  // namespace sweep
