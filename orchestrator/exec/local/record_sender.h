#pragma once

#include <cmath>
#include <string>

#include "orchestrator/exec/local/guardian_protocol.h"

namespace sweep::guardian {

// Sends a guardian's records to `sweep` without ever blocking, so that the guardian keeps timing its trial
// even when `sweep` is slow or stopped.
class RecordSender {
 public:
  // The caller keeps the socket open.
  explicit RecordSender(int socket) : socket_(socket) {}

  // Output and kStarted records are held for up to 2 ms, so that a burst of lines wakes `sweep` only once.
  void add(const Record& record);

  // Sends the records that are due, until the socket's buffer is full.
  void send_if_due();

  // When held records become due, on the monotonic clock. Infinite if none are held.
  Seconds due_at() const { return due_at_; }
  // Call `send_if_due` again when the socket is writable.
  bool is_waiting_for_socket() const { return is_waiting_for_socket_; }
  // So much is unsent that the trial's output should not be read for now.
  bool is_full() const;

 private:
  int socket_;
  std::string unsent_;
  Seconds due_at_ = INFINITY;
  bool is_waiting_for_socket_ = false;
};

}  // namespace sweep::guardian
