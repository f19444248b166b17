#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "orchestrator/platform/event_loop.h"
#include "orchestrator/ports/journal.h"
#include "orchestrator/store/entry_writer.h"

namespace sweep {

// Writes the journal from a thread of its own, so that a slow disk or another client's lock never
// delays the event loop, which times the epochs.
//
// `when_written` normally means committed. While another client holds the write lock it means queued,
// so that trials go on, until the queue is long.
class Recorder : public Journal {
 public:
  // Called on the loop.
  struct Handlers {
    std::function<void(bool is_locked)> on_lock;
    std::function<void(const std::string&)> on_failure;  // the sweep must stop; called once
  };

  // The recorder alone uses `database` until it is destroyed.
  Recorder(Database& database, const StoredSweep& sweep, EventLoop& loop, Handlers handlers);
  ~Recorder() override;

  void write(JournalEntry entry) override;
  void when_written(std::function<void()> callback) override;

  // Records the end of the run, and calls back when all is on the disk or never will be.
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
  EventLoop& loop_;
  Handlers handlers_;
  fs::path reserve_;

  std::mutex transaction_mutex_;
  std::mutex queue_mutex_;
  std::condition_variable queue_changed_;
  Batch queued_;
  bool is_abandoned_ = false;
  bool is_locked_ = false;

  // The thread's own.
  bool has_failed_ = false;
  bool has_given_up_ = false;
  std::optional<Seconds> unsynced_since_;

  std::thread thread_;
};

}  // namespace sweep
