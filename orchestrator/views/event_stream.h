#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "orchestrator/base/file.h"
#include "orchestrator/model/value.h"

namespace sweep {

// The JSON Lines of `run --events`, which docs/events.md describes. Any thread may call it.
//
// It writes from a thread of its own, because a slow reader must not hold up the event loop. After a write
// has failed, as when the reader is gone, it discards everything.
class EventStream {
 public:
  // "-" is standard output. A file is appended to. Throws EnvironmentError.
  explicit EventStream(const std::string& path);
  ~EventStream();  // waits until all is written

  void write(std::string_view event, Fields fields);

  // Whether so much waits for the reader that frequent events should be left out.
  bool is_behind();

 private:
  void write_until_closed();

  Descriptor file_;  // none for standard output
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::string waiting_;
  bool is_closed_ = false;
  std::thread writer_;
};

}  // namespace sweep
