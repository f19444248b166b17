#include "orchestrator/profiling/thread_movement.h"

#include <algorithm>

namespace sweep {
namespace {

constexpr int kMinMovementSamples = 10;

}  // namespace

void ThreadMovement::note(const ThreadStack& thread) {
  constexpr double kMinIdleShare = 0.75;
  if (has_moved_) return;
  ++samples_;
  if (!thread.is_in_package)
    most_samples_ = std::max(most_samples_, ++samples_outside_packages_[thread.stack]);
  has_moved_ = samples_ >= kMinMovementSamples && most_samples_ < kMinIdleShare * samples_;
  if (has_moved_) samples_outside_packages_.clear();
}

bool ThreadMovement::is_idle() const {
  return samples_ >= kMinMovementSamples && !has_moved_;
}

bool is_polling(const ThreadStack& thread) {
  return thread.users_calls.size() == 1 && thread.stack.back().function == "time.sleep";
}

}  // namespace sweep
