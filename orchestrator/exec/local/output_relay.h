#pragma once

#include <array>
#include <optional>

#include "orchestrator/exec/local/deadlines.h"
#include "orchestrator/exec/local/event_delay.h"
#include "orchestrator/exec/local/record_sender.h"
#include "orchestrator/ingest/capture_splitter.h"
#include "orchestrator/ingest/log_file.h"
#include "orchestrator/platform/readiness_queue.h"

namespace sweep::guardian {

// Tells the hooks how to find this pipe or terminal: its inode, a colon, and a path that opens it.
std::string capture_address(int fd);

// An attempt's two output pipes. What arrives on them is appended to its log, and sent on with its time.
class OutputRelay {
 public:
  static constexpr std::size_t kStreams = 2;  // standard output, then standard error

  // Both throw EnvironmentError. The constructor creates the pipes.
  explicit OutputRelay(RecordSender& sender);
  void open_log(const fs::path& log, std::int64_t limit) { log_.emplace(log, limit); }

  // The ends for the trial to write to. They can be taken only once.
  std::array<Descriptor, kStreams> take_write_ends() { return std::move(write_ends_); }

  // The `capture_address` of standard output.
  std::string address_for_hooks() const;

  // Readable when there is output to relay.
  int fd() const { return ready_.fd(); }

  // Reads once from each stream that has output, in the order in which it was written. It does not block.
  // Returns the number of bytes.
  std::size_t relay(const Deadlines& clock, const EventDelay& delay);
  // Relays all that is waiting in the pipes. Returns whether there was any.
  bool drain(const Deadlines& clock, const EventDelay& delay);

  // Call it when the attempt's processes are gone.
  void finish(const Deadlines& clock);

  bool has_used_both_streams() const { return was_used_[0] && was_used_[1]; }

 private:
  void pass_on(const Record& record);
  void write_log(const Record& record);

  RecordSender& sender_;
  ReadinessQueue ready_;
  CaptureSplitter splitter_;
  std::array<bool, kStreams> was_used_{};
  std::optional<LogWriter> log_;  // absent after a write has failed
  std::array<Descriptor, kStreams> read_ends_;
  std::array<Descriptor, kStreams> write_ends_;
};

}  // namespace sweep::guardian
