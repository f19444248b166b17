#pragma once

#include <condition_variable>
#include <thread>

#include "orchestrator/exec/remote/mailbox.h"
#include "orchestrator/platform/event_loop.h"

namespace sweep::slurm {

// Works a node's side of the mailbox from a thread of its own, so that a slow file server does not show in
// the epochs' times.
class MailboxWriter {
 public:
  // `on_wish` is called on the loop. When events cannot be written, the wish is kKill.
  MailboxWriter(const Mailbox& mailbox, EventLoop& loop,
                std::function<void(Mailbox::ControlCommand)> on_wish);
  MailboxWriter(const MailboxWriter&) = delete;
  ~MailboxWriter();  // delivers the rest

  void send(const Event& event);

 private:
  void work();

  const Mailbox& mailbox_;
  EventLoop& loop_;
  std::function<void(Mailbox::ControlCommand)> on_wish_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::string unsent_;
  bool is_closing_ = false;
  std::thread thread_;
};

}  // namespace sweep::slurm
