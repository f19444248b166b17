#pragma once

// An attempt's log holds both of its streams, in the order in which they were read. When it reaches its size
// limit, the middle is replaced by a notice that counts the dropped bytes.

#include <cstdint>
#include <string>
#include <string_view>

#include "orchestrator/base/file.h"
#include "orchestrator/ingest/stream_index.h"

namespace sweep {

class LogWriter {
 public:
  // Both throw SystemError.
  LogWriter(fs::path path, std::int64_t limit);
  void append(std::string_view bytes, Stream stream = Stream::kOutput);

 private:
  void drop_middle();
  void write(std::string_view bytes);

  fs::path path_;
  StreamIndexWriter streams_{path_};
  Descriptor file_;
  std::int64_t limit_;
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
