#pragma once

#include <array>
#include <optional>

#include "orchestrator/exec/local/record_sender.h"
#include "orchestrator/ingest/log_file.h"
#include "orchestrator/platform/readiness_queue.h"

namespace sweep::guardian {

// An attempt's two output pipes. What arrives on them is appended to its log, and sent on with its time.
class OutputRelay {
 public:
  static constexpr std::size_t kStreams = 2;  // standard output, then standard error

  // Creates the log and the pipes. Throws EnvironmentError.
  OutputRelay(const fs::path& log, std::int64_t log_limit, RecordSender& sender);

  // The ends for the trial to write to. They can be taken only once.
  std::array<Descriptor, kStreams> take_write_ends() { return std::move(write_ends_); }

  // Readable when there is output to relay.
  int fd() const { return ready_.fd(); }

  // Reads once from each stream that has output, in the order in which it was written. It does not block.
  // Returns the number of bytes.
  std::size_t relay(Seconds now);
  // Relays all that is waiting in the pipes. Returns whether there was any.
  bool drain(Seconds now);

  bool has_used_both_streams() const { return was_used_[0] && was_used_[1]; }

 private:
  std::size_t relay_stream(std::size_t stream, Seconds now);

  RecordSender& sender_;
  ReadinessQueue ready_;
  std::array<bool, kStreams> was_used_{};
  std::optional<LogWriter> log_;  // absent after a write has failed
  std::array<Descriptor, kStreams> read_ends_;
  std::array<Descriptor, kStreams> write_ends_;
};

}  // namespace sweep::guardian
