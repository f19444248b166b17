#include "orchestrator/views/event_stream.h"

#include <fcntl.h>
#include <unistd.h>

#include "orchestrator/base/threads.h"

namespace sweep {

EventStream::EventStream(const std::string& path)
    : file_(path == "-" ? Descriptor() : open_file(path, O_WRONLY | O_CREAT | O_APPEND)),
      writer_([this] { write_until_closed(); }) {}

EventStream::~EventStream() {
  {
    const std::scoped_lock lock(mutex_);
    is_closed_ = true;
  }
  has_work_.notify_one();
  writer_.join();
}

void EventStream::write(std::string_view event, Fields fields) {
  fields.insert(fields.begin(), {"event", event});
  const std::string line = Value(std::move(fields)).json() + "\n";
  {
    const std::scoped_lock lock(mutex_);
    waiting_ += line;
  }
  has_work_.notify_one();
}

bool EventStream::is_behind() {
  constexpr std::size_t kMaxBytesWaiting = 4 << 20;
  const std::scoped_lock lock(mutex_);
  return waiting_.size() > kMaxBytesWaiting;
}

void EventStream::write_until_closed() {
  block_signals_in_this_thread();
  for (bool is_writable = true;;) {
    std::unique_lock lock(mutex_);
    has_work_.wait(lock, [this] { return is_closed_ || !waiting_.empty(); });
    if (waiting_.empty()) return;
    const std::string lines = std::exchange(waiting_, {});
    lock.unlock();
    is_writable = is_writable && try_write(file_ ? file_.get() : STDOUT_FILENO, lines);
  }
}

}  // namespace sweep
