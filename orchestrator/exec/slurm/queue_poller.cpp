#include "orchestrator/exec/slurm/queue_poller.h"

#include <algorithm>

#include "orchestrator/exec/slurm/launcher.h"

namespace sweep::slurm {

// The first polls come early, to reveal a request that can never be met.
void QueuePoller::poll_as_usual() {
  if (std::isinf(began_at_)) began_at_ = node_.now();
  poll_within(std::min(interval_, std::max(2.0, node_.now() - created_at_)));
}

void QueuePoller::poll_soon() {
  poll_within(std::min(interval_, kMinPollInterval));
}

void QueuePoller::poll_now() {
  failures_in_a_row_ = 0;
  poll_within(0);
}

void QueuePoller::stop() {
  cancel_planned_poll();
  call_.reset();
}

void QueuePoller::cancel_planned_poll() {
  timer_.reset();
  planned_at_ = HUGE_VAL;
}

void QueuePoller::poll_within(Seconds interval) {
  const Seconds due =
      began_at_ +
      std::max(interval, failures_in_a_row_ == 0 ? 0 : backoff_delay(failures_in_a_row_, interval_));
  if (is_polling() || due >= planned_at_) return;
  planned_at_ = due;
  timer_ = node_.after(std::max(0.0, due - node_.now()), [this] { poll(); });
}

void QueuePoller::poll() {
  planned_at_ = HUGE_VAL;
  began_at_ = node_.now();
  handlers_.on_begin();
  call_ = node_.run(Commands::squeue(), [this](const CommandResult& squeue) {
    if (squeue.code != 0) return finish(error_text(squeue));
    const std::vector<std::string> unwanted =
        handlers_.on_listing(read_listing(squeue.output, commands_.name_prefix()));
    if (unwanted.empty()) return finish(std::nullopt);
    call_ = node_.run(Commands::scancel(unwanted), [this](const CommandResult& scancel) {
      // scancel also fails for a job that has just ended, which does not matter.
      finish(is_controller_unreachable(scancel) ? std::optional(error_text(scancel)) : std::nullopt);
    });
  });
}

void QueuePoller::finish(const std::optional<std::string>& error) {
  call_.reset();
  failures_in_a_row_ = error ? failures_in_a_row_ + 1 : 0;
  handlers_.on_end(error);
}

}  // namespace sweep::slurm
