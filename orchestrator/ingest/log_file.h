#pragma once

// An attempt's log: both streams as they arrived. Past its limit it keeps the beginning and the end,
// with a notice between them that counts the bytes dropped.

#include <cstdint>
#include <string>
#include <string_view>

#include "orchestrator/base/file.h"

namespace sweep {

class LogWriter {
 public:
  // Both throw EnvironmentError.
  LogWriter(fs::path path, std::int64_t limit);
  void append(std::string_view bytes);

 private:
  void drop_middle();
  void write(std::string_view bytes);

  fs::path path_;
  Descriptor file_;
  std::int64_t limit_;
  std::int64_t size_ = 0;
  std::int64_t dropped_ = 0;
};

// Reads a log that may still be growing, or losing its middle.
class LogFollower {
 public:
  LogFollower(Descriptor file, std::int64_t limit) : file_(std::move(file)), limit_(limit) {}

  // The next part; empty when there is none yet.
  std::string read();

 private:
  std::int64_t dropped_now() const;

  Descriptor file_;
  std::int64_t limit_;
  std::int64_t position_ = 0;  // in the trial's output, not in the file
};

}  // namespace sweep
