#pragma once

#include <array>
#include <optional>

#include "orchestrator/exec/local/record_sender.h"
#include "orchestrator/ingest/log_file.h"

namespace sweep::guardian {

// An attempt's two output pipes. What arrives on them is appended to its log, and sent on with its time.
class OutputRelay {
 public:
  static constexpr std::size_t kStreams = 2;  // standard output, then standard error

  // Creates the log and the pipes. Throws EnvironmentError.
  OutputRelay(const fs::path& log, std::int64_t log_limit, RecordSender& sender);

  // The ends for the trial to write to. They can be taken only once.
  std::array<Descriptor, kStreams> take_write_ends() { return std::move(write_ends_); }

  // -1 once the stream has ended.
  int read_end(std::size_t stream) const { return read_ends_[stream].get(); }

  // Reads once, without blocking. Returns the number of bytes.
  std::size_t relay(std::size_t stream, Seconds now);
  // Relays all that is waiting in the pipes.
  bool drain(Seconds now);

 private:
  RecordSender& sender_;
  std::optional<LogWriter> log_;  // absent after a write has failed
  std::array<Descriptor, kStreams> read_ends_;
  std::array<Descriptor, kStreams> write_ends_;
};

}  // namespace sweep::guardian
