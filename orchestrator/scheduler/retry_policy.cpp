#include "orchestrator/scheduler/retry_policy.h"

namespace sweep {
namespace {

// A sweep that fails from the start is probably broken. One that has worked may only be in a bad region of
// its space.
constexpr int kMaxFailuresBeforeAnySuccess = 5;
constexpr int kMaxFailuresAfterSuccess = 50;

}  // namespace

RetryPolicy::RetryPolicy(const SweepSpec& spec, const History& history)
    : retries_(spec.retries),
      max_failures_(spec.max_failures),
      has_succeeded_(history.count(State::kCompleted) > 0) {}

void RetryPolicy::count_attempt(Trial& trial, Verdict& verdict) {
  const State state = verdict.attempt_state();
  if (state == State::kCompleted || state == State::kPruned) {
    has_succeeded_ = true;
    failures_in_a_row_ = 0;
  } else if (state == State::kFailed) {
    verdict.will_retry = trial.failures++ < retries_;
    if (!verdict.will_retry) ++failures_in_a_row_;
  }
  if (is_final(verdict.trial_state())) interruptions_.erase(trial.number);
}

// A long trial may be interrupted any number of times, as long as it keeps reaching new epochs.
bool RetryPolicy::should_rerun_interrupted(const Trial& trial) {
  Interruptions& so_far = interruptions_[trial.number];
  if (trial.epochs > so_far.furthest_epoch) {
    so_far = {trial.epochs};
  } else {
    ++so_far.without_progress;
  }
  if (so_far.without_progress < kMaxInterruptions) return true;
  set_aside_.push_back(trial.number);
  ++failures_in_a_row_;
  return false;
}

bool RetryPolicy::has_too_many_failures() const {
  const int limit =
      max_failures_.value_or(has_succeeded_ ? kMaxFailuresAfterSuccess : kMaxFailuresBeforeAnySuccess);
  return limit > 0 && failures_in_a_row_ >= limit;
}

}  // namespace sweep
