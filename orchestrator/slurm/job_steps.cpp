#include "orchestrator/slurm/job_steps.h"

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

// A step that finds its CPUs still held asks the controller again and again, so it waits here.
void JobSteps::advance() {
  for (; !waiting_.empty() && running_.size() < room_; waiting_.pop_front()) {
    const std::string& key = waiting_.front();
    running_[key] = node_.run(calls_.srun(key), [this, key](const CommandResult& result) {
      running_.erase(key);
      listener_.on_job_end(key, {result.code == 0 ? "COMPLETED" : "FAILED", gist_of(result.output)});
      advance();
    });
  }
  if (running_.empty() && on_closed_) std::exchange(on_closed_, {})();
}

}  // namespace sweep::slurm
