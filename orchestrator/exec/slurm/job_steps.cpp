#include "orchestrator/exec/slurm/job_steps.h"

#include "orchestrator/exec/remote/mailbox.h"

namespace sweep::slurm {

void JobSteps::submit(const std::string& key) {
  waiting_.push_back(key);
  advance();
}

// A killed srun's helper ends its step.
void JobSteps::cancel(const std::string& key) {
  std::erase(waiting_, key);
  running_.erase(key);
  advance();
}

void JobSteps::close(std::function<void()> callback) {
  constexpr Seconds kPatience = 5;
  on_closed_ = std::move(callback);
  timer_ = node_.after(running_.empty() ? 0 : kPatience, [this] {
    running_.clear();
    advance();
  });
}

void JobSteps::on_end(const std::string& key, const CommandResult& result) {
  const bool never_began = result.code != 0 && Mailbox(commands_.folder(), key).is_untaken();
  if (never_began && exceeds_allocation(result)) {
    return listener_.on_refusal(
        gist_of(result.output) +
        "\nGo on in a new allocation, with room for the sweep's 'threads', 'memory' and 'gpus'.");
  }
  if (!never_began || !is_unanswered(result)) {
    outages_ = 0;
    return listener_.on_job_end(key, {result.code == 0 ? "COMPLETED" : "FAILED", gist_of(result.output)});
  }
  waiting_.push_front(key);
  if (pause_) return;
  if (++outages_ == 1)
    listener_.on_notice("Slurm starts no step for now, so we pause: " + gist_of(result.output));
  pause_ = node_.after(back_off(outages_, poll_), [this] {
    pause_.reset();
    advance();
  });
}

// A step that finds its CPUs still held asks the controller again and again, so it waits here.
void JobSteps::advance() {
  for (; !pause_ && !waiting_.empty() && running_.size() < room_; waiting_.pop_front()) {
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
