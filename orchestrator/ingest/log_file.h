#pragma once

// An attempt's log holds both of its streams, in the order in which they were read. When it reaches its size
// limit, the middle is replaced by a notice that counts the dropped bytes.

#include <cstdint>
#include <string>
#include <string_view>

#include "orchestrator/base/file.h"
#include "orchestrator/ingest/capture_log.h"
#include "orchestrator/ingest/stream_index.h"

namespace sweep {

class LogWriter {
 public:
  // All throw SystemError.
  LogWriter(fs::path path, std::int64_t limit);
  void append(std::string_view bytes, Stream stream = Stream::kOutput);
  // Keeps a record of the hooks beside the log.
  void append_captured(std::string_view record) { captured_.append(total_, record); }

 private:
  void drop_middle();
  void write(std::string_view bytes);

  fs::path path_;
  StreamIndexWriter streams_{path_};
  Descriptor file_;
  std::int64_t limit_;
  CaptureLogWriter captured_{path_, limit_};
  std::int64_t total_ = 0;  // including the dropped bytes
  std::int64_t size_ = 0;
  std::int64_t dropped_ = 0;
};

// Reads a log that a LogWriter may still be appending to or shortening.
class LogFollower {
 public:
  LogFollower(Descriptor file, std::int64_t limit) : file_(std::move(file)), limit_(limit) {}

  // The next part; empty when there is none yet.
  std::string read();

  // How many bytes are missing from its middle.
  std::int64_t dropped_now() const;

 private:
  Descriptor file_;
  std::int64_t limit_;
  std::int64_t position_ = 0;  // in the trial's output, not in the file
};

}  // namespace sweep
