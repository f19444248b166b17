#include "orchestrator/exec/remote/mailbox_writer.h"

#include <fmt/format.h>

#include "orchestrator/base/error.h"

namespace sweep::remote {

MailboxWriter::MailboxWriter(const Mailbox& mailbox, EventLoop& loop, Seconds timeout,
                             std::function<void(ControlCommand)> on_command)
    : mailbox_(mailbox), loop_(loop), timeout_(timeout), on_command_(std::move(on_command)), thread_([this] {
        work();
      }) {}

MailboxWriter::~MailboxWriter() {
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void MailboxWriter::send(const Event& event) {
  const std::string line = encode(event);
  const std::lock_guard lock(mutex_);
  unsent_ += line;
  changed_.notify_all();
}

bool MailboxWriter::write(std::string_view lines) {
  for (const Seconds deadline = monotonic_seconds() + timeout_; !mailbox_.write_events(written_, lines);) {
    const int error = errno;
    if (monotonic_seconds() > deadline || mailbox_.command() == ControlCommand::kKill) {
      fmt::print(stderr, "sweep: cannot write the trial's results: {}\n", system_message(error));
      return false;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
  }
  written_ += std::ssize(lines);
  return true;
}

void MailboxWriter::work() {
  using namespace std::chrono_literals;
  block_signals_in_this_thread();
  auto command = ControlCommand::kNone;
  bool can_write = true;
  for (bool is_last = false; !is_last;) {
    std::string lines;
    {
      // Each round costs the file server two opens, so there are at most four rounds a second, and one when
      // idle.
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, 250ms, [&] { return is_closing_; });
      changed_.wait_for(lock, 750ms, [&] { return is_closing_ || !unsent_.empty(); });
      lines.swap(unsent_);
      is_last = is_closing_;
    }
    if (can_write && !lines.empty()) can_write = write(lines);
    if (const auto latest = can_write ? mailbox_.command() : ControlCommand::kKill; latest > command) {
      command = latest;
      loop_.post([this, latest] { on_command_(latest); });
    }
  }
}

}  // namespace sweep::remote
