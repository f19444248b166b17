#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "orchestrator/ports/journal.h"
#include "orchestrator/store/entry_writer.h"

namespace sweep {

// The Journal that writes to SQLite. It has its own thread, so that a slow disk or another program's lock
// does not block the event loop. `write` blocks only if trials report faster than SQLite can store.
//
// `when_written` normally waits for the commit. While another program holds the write lock it does not, so
// that trials go on, until the backlog grows too long.
class Recorder : public Journal {
 public:
  struct Handlers {
    // Runs a callback on the event loop. The recorder's thread calls it, and the other two are called through
    // it.
    std::function<void(std::function<void()>)> post;
    std::function<void(bool is_locked)> on_lock;
    std::function<void(const std::string&)> on_failure;  // the sweep must stop; called once
  };

  // Nothing else may use `database` until the recorder is destroyed.
  Recorder(Database& database, const StoredSweep& sweep, Handlers handlers);
  ~Recorder() override;

  void write(JournalEntry entry) override;
  void when_written(std::function<void()> callback) override;

  // Records the end of the run, and calls back when everything is on the disk, or writing has failed for
  // good.
  void close(std::function<void()> callback);

  // While this is held no transaction is open, so suspending the process blocks no other client.
  std::unique_lock<std::mutex> pause() { return std::unique_lock(transaction_mutex_); }

 private:
  struct Batch {
    std::vector<JournalEntry> entries;
    std::vector<std::function<void()>> callbacks;
    std::function<void()> on_closed;
  };

  void work();
  bool take_queued(Batch& batch);
  bool try_commit(const Batch& batch);
  void sync_if_due(bool is_last);
  void set_locked(bool is_locked);
  void fail(const std::string& message);

  Database& database_;
  EntryWriter writer_;
  Handlers handlers_;
  fs::path reserve_;

  std::mutex transaction_mutex_;
  std::mutex queue_mutex_;
  std::condition_variable queue_changed_;
  Batch queued_;
  bool is_destroyed_ = false;
  bool is_locked_ = false;

  // Used only by the recorder's thread.
  bool has_failed_ = false;
  bool has_given_up_ = false;
  std::optional<Seconds> unsynced_since_;

  std::thread thread_;
};

}  // namespace sweep
