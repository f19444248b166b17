#include "orchestrator/exec/local/output_relay.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "orchestrator/base/error.h"
#include "orchestrator/platform/subreaper.h"

namespace sweep::guardian {

std::string capture_address(int fd) {
  struct stat status {};
  ::fstat(fd, &status);
  return fmt::format("{}:{}", status.st_ino, path_of_descriptor(fd));
}

OutputRelay::OutputRelay(RecordSender& sender) : sender_(sender) {
  for (std::size_t stream = 0; stream < kStreams; ++stream) {
    Pipe pipe = make_pipe();
    ::fcntl(pipe.read_end.get(), F_SETFL, O_NONBLOCK);
    ready_.add(pipe.read_end.get(), stream);
    read_ends_[stream] = std::move(pipe.read_end);
    write_ends_[stream] = std::move(pipe.write_end);
  }
}

std::size_t OutputRelay::relay(const Deadlines& clock, const EventDelay& delay) {
  std::size_t total = 0;
  for (const std::size_t stream : ready_.take()) {
    std::array<char, 64 << 10> buffer;
    const ssize_t count = ::read(read_ends_[stream].get(), buffer.data(), buffer.size());
    if (count <= 0) continue;
    if (count == std::ssize(buffer)) ready_.requeue(read_ends_[stream].get(), stream);
    was_used_[stream] = true;

    const Record record{Record::Kind::kErrors,
                        clock.elapsed(),
                        {buffer.data(), static_cast<std::size_t>(count)},
                        delay.current()};
    total += record.data.size();
    if (stream == index_of(Stream::kErrors)) {
      pass_on(record);
      continue;
    }
    splitter_.feed(record.data, [&](std::string_view bytes, bool is_captured) {
      pass_on(
          {is_captured ? Record::Kind::kCaptured : Record::Kind::kOutput, record.time, bytes, record.delay});
    });
  }
  return total;
}

void OutputRelay::finish(const Deadlines& clock) {
  splitter_.finish([&](std::string_view bytes, bool) {
    pass_on({Record::Kind::kOutput, clock.elapsed(), bytes});
  });
}

std::string OutputRelay::address_for_hooks() const {
  return capture_address(read_ends_[0].get());
}

void OutputRelay::pass_on(const Record& record) {
  write_log(record);
  sender_.add(record);
}

void OutputRelay::write_log(const Record& record) {
  const Seconds now = record.time;
  if (!log_) return;
  try {
    if (record.kind == Record::Kind::kCaptured) return log_->append_captured(record.data);
    log_->append(record.data, record.kind == Record::Kind::kOutput ? Stream::kOutput : Stream::kErrors);
  } catch (const SystemError& error) {
    log_.reset();
    // Another error, such as a limit on the size of a file, concerns only this trial.
    if (error.is_out_of_space()) return sender_.add({Record::Kind::kFault, now, error.what()});
    sender_.add({Record::Kind::kWarning, now, std::string("its log ends early: ") + error.what()});
  }
}

bool OutputRelay::drain(const Deadlines& clock, const EventDelay& delay) {
  // Enough for the largest pipe. There is a bound because a process outside the tree may still be writing.
  constexpr int kMaxReads = 17;
  int reads = 0;
  while (reads < kMaxReads && relay(clock, delay) > 0) ++reads;
  return reads > 0;
}

}  // namespace sweep::guardian
