#include "orchestrator/exec/slurm/job_steps.h"

#include "orchestrator/exec/remote/mailbox.h"

namespace sweep::slurm {

void JobSteps::submit(const std::string& key) {
  waiting_.push_back(key);
  advance();
}

// This kills srun, whose helper process then ends the step.
void JobSteps::cancel(const std::string& key) {
  std::erase(waiting_, key);
  running_.erase(key);
  advance();
}

void JobSteps::close(std::function<void()> callback) {
  constexpr Seconds kTimeout = 5;
  on_closed_ = std::move(callback);
  timer_ = node_.after(running_.empty() ? 0 : kTimeout, [this] {
    running_.clear();
    advance();
  });
}

void JobSteps::on_end(const std::string& key, const CommandResult& result) {
  const bool never_began = result.code != 0 && remote::Mailbox(commands_.folder(), key).is_waiting();
  if (never_began && exceeds_allocation(result)) {
    return listener_.on_refusal(
        summarize_output(result.output) +
        "\nGo on in a new allocation, with room for the sweep's 'threads', 'memory' and 'gpus'.");
  }
  if (!never_began || !is_controller_unreachable(result)) {
    outages_ = 0;
    return listener_.on_job_end(key,
                                {result.code == 0 ? "COMPLETED" : "FAILED", summarize_output(result.output)});
  }
  waiting_.push_front(key);
  if (pause_) return;
  if (++outages_ == 1)
    listener_.on_notice("Slurm is not starting steps, so we pause: " + summarize_output(result.output));
  pause_ = node_.after(backoff_delay(outages_, poll_), [this] {
    pause_.reset();
    advance();
  });
}

// Steps beyond the capacity wait here. A started srun would poll the controller until CPUs were free.
void JobSteps::advance() {
  for (; !pause_ && !waiting_.empty() && running_.size() < capacity_; waiting_.pop_front()) {
    const std::string& key = waiting_.front();
    running_[key] = node_.run(commands_.srun(key), [this, key](const CommandResult& result) {
      running_.erase(key);
      on_end(key, result);
      advance();
    });
  }
  if (running_.empty() && on_closed_) std::exchange(on_closed_, {})();
}

}  // namespace sweep::slurm
