#pragma once

// A log mixes both streams. A hidden file beside it says where each run of bytes came from, so that the log
// can be read again as it was read at first. There is no such file while all the bytes are standard output.

#include <cstdint>
#include <vector>

#include "orchestrator/base/file.h"
#include "orchestrator/ingest/stream.h"

namespace sweep {

// From this offset in the log, the bytes are of this stream.
struct StreamSwitch {
  std::int64_t offset = 0;
  Stream stream = Stream::kOutput;
};

// In order. It is empty if there is no index.
std::vector<StreamSwitch> read_stream_index(const fs::path& log);

// Its methods throw SystemError.
class StreamIndexWriter {
 public:
  explicit StreamIndexWriter(fs::path log) : log_(std::move(log)) {}

  // Call it before writing to the log at `offset`.
  void note(std::int64_t offset, Stream stream);
  // The log's bytes from `begin` to `end` have been replaced with `new_size` bytes of our own.
  void replace_range(std::int64_t begin, std::int64_t end, std::int64_t new_size);

 private:
  void rewrite(const std::vector<StreamSwitch>& switches);
  void append(const std::vector<StreamSwitch>& switches);

  fs::path log_;
  Descriptor file_;
  Stream stream_ = Stream::kOutput;
};

}  // namespace sweep
