#pragma once

#include <functional>
#include <string>

namespace sweep {

// Splits what comes from a pipe into lines.
class LineReader {
 public:
  // Reads once, which blocks unless `fd` is readable. Returns false at the end of the input.
  bool read(int fd, const std::function<void(std::string_view line)>& on_line);

 private:
  std::string unfinished_;
};

}  // namespace sweep
