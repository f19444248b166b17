#include "orchestrator/scheduler/retry_policy.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/base/error.h"
#include "orchestrator/base/text.h"

namespace sweep {
namespace {

// A sweep that fails from the start is probably broken. One that has worked may only be in a bad region of
// its space.
constexpr int kMaxFailuresBeforeAnySuccess = 5;
constexpr int kMaxFailuresAfterSuccess = 50;
constexpr std::size_t kMaxTrialsOutOfSpace = 3;

std::string_view out_of_space_line(const Exit& exit) {
  for (const std::string_view line : split(exit.error_tail, '\n')) {
    if (line.find(system_message(ENOSPC)) != std::string::npos ||
        line.find(system_message(EDQUOT)) != std::string::npos)
      return line;
  }
  return "";
}

}  // namespace

RetryPolicy::RetryPolicy(const SweepSpec& spec, const History& history)
    : retries_(spec.retries),
      max_failures_(spec.max_failures),
      has_succeeded_(history.count(State::kCompleted) > 0),
      has_had_all_figures_(std::ranges::any_of(history.trials, [](const PastTrial& trial) {
        return trial.result.has_final_value() && trial.result.assessment.warnings.empty();
      })) {}

void RetryPolicy::count_assessment(const Assessment& assessment) {
  has_had_all_figures_ |= assessment.warnings.empty();
  if (!has_had_all_figures_) missing_figures_.push_back(assessment.warnings.front());
}

std::optional<std::string> RetryPolicy::missing_figure_fault() const {
  const int limit = max_failures_.value_or(kMaxFailuresBeforeAnySuccess);
  if (has_had_all_figures_ || limit == 0 || std::ssize(missing_figures_) < limit) return std::nullopt;
  return fmt::format("Stopped after {} that cannot be ranked; 'max_failures: 0' would go on. In the last, {}",
                     count_with_noun(std::ssize(missing_figures_), "trial"), missing_figures_.back());
}

void RetryPolicy::count_attempt(Trial& trial, const Exit& exit, Verdict& verdict) {
  const State state = verdict.attempt_state();
  if (state == State::kCompleted || state == State::kPruned) {
    has_succeeded_ = true;
    failures_in_a_row_ = 0;
    out_of_space_.clear();
  } else if (state == State::kFailed) {
    verdict.will_retry = trial.failures++ < retries_;
    if (!verdict.will_retry) ++failures_in_a_row_;
    if (const std::string_view line = out_of_space_line(exit); !line.empty()) {
      out_of_space_.insert(trial.number);
      out_of_space_line_ = line;
    }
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

std::optional<std::string> RetryPolicy::full_disk_fault() const {
  if (out_of_space_.size() < kMaxTrialsOutOfSpace || max_failures_ == 0) return std::nullopt;
  return fmt::format(
      "a disk that the trials use seems to be full, as {} in a row failed with: {}\nAdd --retry-failed to "
      "run them again. If the disk is fine, add --set max_failures=0 to go on regardless.",
      out_of_space_.size(), out_of_space_line_);
}

}  // namespace sweep
