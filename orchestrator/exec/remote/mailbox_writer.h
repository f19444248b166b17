#pragma once

#include <condition_variable>
#include <thread>

#include "orchestrator/exec/remote/mailbox.h"
#include "orchestrator/platform/event_loop.h"

namespace sweep::remote {

// The agent's side of a mailbox: it appends events and watches for control commands. It has its own thread,
// so that a slow file server does not block the event loop.
class MailboxWriter {
 public:
  // `on_command` is called on the loop. A write that fails is tried again for up to `timeout`; after that,
  // the command is kKill.
  MailboxWriter(const Mailbox& mailbox, EventLoop& loop, Seconds timeout,
                std::function<void(ControlCommand)> on_command);
  MailboxWriter(const MailboxWriter&) = delete;
  ~MailboxWriter();  // writes the events that are still queued

  void send(const Event& event);

 private:
  void work();
  bool write(std::string_view lines);

  const Mailbox& mailbox_;
  EventLoop& loop_;
  Seconds timeout_;
  std::function<void(ControlCommand)> on_command_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::string unsent_;
  bool is_closing_ = false;
  std::int64_t written_ = 0;
  std::thread thread_;
};

}  // namespace sweep::remote
