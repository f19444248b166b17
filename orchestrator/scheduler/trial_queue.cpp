#include "orchestrator/scheduler/trial_queue.h"

namespace sweep {

TrialQueue::TrialQueue(const SweepSpec& spec, const History& history, BackgroundRunner& background,
                       std::function<void()> on_ready)
    : background_(background), on_ready_(std::move(on_ready)), search_(spec, history) {
  for (const Trial& trial : history.unfinished) {
    if (!trial.is_detached) waiting_.push_back(trial);
  }
}

std::optional<Trial> TrialQueue::take() {
  if (!waiting_.empty()) {
    Trial trial = std::move(waiting_.front());
    waiting_.pop_front();
    return trial;
  }
  if (is_sampling_) return std::nullopt;
  if (!search_.needs_sampling_job()) return search_.next();

  is_sampling_ = true;
  background_.run_in_background(search_.make_sampling_job(), [this] {
    is_sampling_ = false;
    on_ready_();
  });
  return std::nullopt;
}

}  // namespace sweep
