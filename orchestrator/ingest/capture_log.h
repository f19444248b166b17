#pragma once

// Captured records are kept out of an attempt's log. A hidden file beside it holds them, each with its place
// in the log, so that the attempt can be read again as it was read at first.

#include <cstdint>
#include <fstream>
#include <optional>
#include <string>

#include "orchestrator/base/file.h"

namespace sweep {

class CaptureLogWriter {
 public:
  // The file is made for the first record. Records past `limit` bytes are not kept.
  CaptureLogWriter(fs::path log, std::int64_t limit) : log_(std::move(log)), room_(limit) {}

  // `offset` is how many bytes of output came before the record. Throws SystemError.
  void append(std::int64_t offset, std::string_view record);

 private:
  fs::path log_;
  Descriptor file_;
  std::int64_t room_;
};

class CaptureLogReader {
 public:
  // It has no records if the log has no such file.
  explicit CaptureLogReader(const fs::path& log);
  CaptureLogReader() = default;

  // The place of the next record, or INT64_MAX.
  std::int64_t next_offset() const { return next_offset_; }
  std::string take();

 private:
  std::ifstream file_;
  std::int64_t next_offset_ = INT64_MAX;
  std::string next_;
};

bool has_captured_records(const fs::path& log);
// Whether some were dropped at the limit.
bool has_lost_captured_records(const fs::path& log);

}  // namespace sweep
