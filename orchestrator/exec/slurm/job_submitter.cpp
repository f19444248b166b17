#include "orchestrator/exec/slurm/job_submitter.h"

#include "orchestrator/exec/slurm/launcher.h"

namespace sweep::slurm {

void JobSubmitter::add(const std::string& key) {
  queue_.push_back(key);
  if (!call_or_pause_) submit_next();
}

void JobSubmitter::submit_next() {
  constexpr Seconds kPauseBetweenCalls = 0.1;
  call_or_pause_.reset();
  if (queue_.empty()) return;
  const std::string key = std::move(queue_.front());
  queue_.pop_front();

  is_calling_ = true;
  call_or_pause_ = node_.run(commands_.sbatch(key), [this, key](const CommandResult& result) {
    is_calling_ = false;
    const Submission submission = read_submission(result);
    failures_in_a_row_ = submission.outcome == Submission::Outcome::kAccepted ? 0 : failures_in_a_row_ + 1;
    on_result_(key, submission, result);
    call_or_pause_ = node_.after(
        failures_in_a_row_ == 0 ? kPauseBetweenCalls : backoff_delay(failures_in_a_row_, poll_interval_),
        [this] { submit_next(); });
  });
}

}  // namespace sweep::slurm
