#include "orchestrator/exec/local/record_sender.h"

#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

namespace sweep::guardian {
namespace {

constexpr Seconds kMaxHold = 0.002;
constexpr std::size_t kMaxHeldBytes = 32 << 10;
constexpr std::size_t kMaxUnsentBytes = 256 << 10;

}  // namespace

void RecordSender::add(const Record& record) {
  using enum Record::Kind;
  append_record(record, unsent_);
  const bool may_wait = record.kind == kOutput || record.kind == kErrors || record.kind == kStarted;
  due_at_ =
      may_wait && unsent_.size() < kMaxHeldBytes ? std::min(due_at_, monotonic_seconds() + kMaxHold) : 0;
  if (!may_wait) send_if_due();
}

void RecordSender::send_if_due() {
  if (!is_waiting_for_socket_ && monotonic_seconds() < due_at_) return;
  const ssize_t count = ::send(socket_, unsent_.data(), unsent_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (count >= 0) {
    unsent_.erase(0, static_cast<std::size_t>(count));
  } else if (errno == EPIPE || errno == ECONNRESET) {
    unsent_.clear();
  }
  is_waiting_for_socket_ = !unsent_.empty();
  due_at_ = INFINITY;
}

bool RecordSender::is_full() const {
  return unsent_.size() >= kMaxUnsentBytes;
}

}  // namespace sweep::guardian
