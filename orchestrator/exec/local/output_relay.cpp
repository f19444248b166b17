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
    read_ends_[stream] = std::move(pipe.read_end);
    write_ends_[stream] = std::move(pipe.write_end);
  }
}

std::size_t OutputRelay::relay(std::size_t stream, Seconds now) {
  if (!read_ends_[stream]) return 0;
  std::array<char, 64 << 10> buffer;
  const ssize_t count = ::read(read_end(stream), buffer.data(), buffer.size());
  if (count == 0) read_ends_[stream].close();
  if (count <= 0) return 0;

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
  bool had_output = false;
  for (std::size_t stream = 0; stream < kStreams; ++stream) {
    for (int reads = 0; reads < kMaxReads && relay(stream, now) > 0; ++reads) had_output = true;
  }
  return had_output;
}

}  // namespace sweep::guardian
