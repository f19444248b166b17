#include "orchestrator/exec/local/output_relay.h"

#include <fcntl.h>
#include <unistd.h>

#include "orchestrator/base/error.h"

namespace sweep::guardian {

OutputRelay::OutputRelay(const fs::path& log, std::int64_t log_limit, RecordSender& sender)
    : sender_(sender), log_(LogWriter(log, log_limit)) {
  for (std::size_t stream = 0; stream < kStreams; ++stream) {
    Pipe pipe = make_pipe();
    ::fcntl(pipe.read_end.get(), F_SETFL, O_NONBLOCK);
    ready_.add(pipe.read_end.get(), stream);
    read_ends_[stream] = std::move(pipe.read_end);
    write_ends_[stream] = std::move(pipe.write_end);
  }
}

std::size_t OutputRelay::relay(Seconds now) {
  std::size_t bytes = 0;
  for (const std::size_t stream : ready_.take()) bytes += relay_stream(stream, now);
  return bytes;
}

std::size_t OutputRelay::relay_stream(std::size_t stream, Seconds now) {
  std::array<char, 64 << 10> buffer;
  const ssize_t count = ::read(read_ends_[stream].get(), buffer.data(), buffer.size());
  if (count <= 0) return 0;
  if (count == std::ssize(buffer)) ready_.requeue(read_ends_[stream].get(), stream);
  was_used_[stream] = true;

  const std::string_view bytes(buffer.data(), static_cast<std::size_t>(count));
  try {
    if (log_) log_->append(bytes);
  } catch (const EnvironmentError& error) {
    log_.reset();
    sender_.add({Record::Kind::kFault, now, error.what()});
  }
  sender_.add({stream == 0 ? Record::Kind::kOutput : Record::Kind::kErrors, now, bytes});
  return bytes.size();
}

bool OutputRelay::drain(Seconds now) {
  // Enough for the largest pipe. There is a bound because a process outside the tree may still be writing.
  constexpr int kMaxReads = 17;
  int reads = 0;
  while (reads < kMaxReads && relay(now) > 0) ++reads;
  return reads > 0;
}

}  // namespace sweep::guardian
