#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace sweep {

// The hooks in python/cleansweep/_capture write their records into a trial's standard output, which keeps
// them in order with what it prints. This takes them out again. A record is this tag, a JSON object and a
// line feed.
inline constexpr std::string_view kCaptureTag = "\x1e@sweep-capture ";

class CaptureSplitter {
 public:
  // A pipe keeps a write of this size whole. Anything longer is not a record, and stays in the output.
  static constexpr std::size_t kMaxRecordBytes = 4096;

  using Handler = std::function<void(std::string_view bytes, bool is_record)>;

  // A record is passed on without its tag and its line feed.
  void feed(std::string_view bytes, const Handler& handle);
  void finish(const Handler& handle);

 private:
  std::string held_;  // may be the start of a record
};

}  // namespace sweep
