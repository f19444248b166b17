#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "orchestrator/model/events.h"
#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/model/trial.h"

namespace sweep {

// Decides whether a trial runs again after a failure or an interruption, and when there have been too many
// failures to go on.
class RetryPolicy {
 public:
  // After this many interruptions in a row without a new epoch, a trial is left for the next run.
  static constexpr int kMaxInterruptions = 5;

  RetryPolicy(const SweepSpec& spec, const History& history);

  // Counts a finished attempt. After a failure it updates `trial.failures` and sets `verdict.will_retry`.
  void count_attempt(Trial& trial, const Exit& exit, Verdict& verdict);

  // For an interruption that the user did not ask for, such as a preemption. Returns whether to run it again.
  bool should_rerun_interrupted(const Trial& trial);

  void count_assessment(const Assessment& assessment);

  int failures_in_a_row() const { return failures_in_a_row_; }
  bool has_too_many_failures() const;

  // A message, if several trials in a row have failed for lack of disk space. One trial's complaint is not
  // enough: it may have filled /dev/shm or a scratch disk that the others have room on.
  std::optional<std::string> full_disk_fault() const;
  // A message, if several trials have lacked a figure that the objectives or constraints name, and none had
  // all.
  std::optional<std::string> missing_figure_fault() const;
  bool allows_new_attempts() const {
    return !has_too_many_failures() && !full_disk_fault() && !missing_figure_fault();
  }

  // The trials that this run has given up on after repeated interruptions. The next run tries them again.
  const std::vector<std::int64_t>& trials_set_aside() const { return set_aside_; }

 private:
  struct Interruptions {
    std::int64_t furthest_epoch = 0;
    int without_progress = 0;
  };

  int retries_;
  std::optional<int> max_failures_;
  bool has_succeeded_;
  int failures_in_a_row_ = 0;
  bool has_had_all_figures_;
  std::vector<std::string> missing_figures_;  // a warning for each trial, until one has had all
  std::set<std::int64_t> out_of_space_;       // the trials that have said so since the last success
  std::string out_of_space_line_;
  std::map<std::int64_t, Interruptions> interruptions_;  // by trial
  std::vector<std::int64_t> set_aside_;
};

}  // namespace sweep
