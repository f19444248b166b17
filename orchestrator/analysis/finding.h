#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/base/units.h"
#include "orchestrator/model/profile.h"

namespace sweep {

// docs/doctor.md describes each kind and each cause.
enum class FindingKind { kStep, kRamp, kFirstEpoch, kAcrossTrials, kFromStart };

enum class Cause {
  kMemoryGrowth,
  kCpuContention,
  kOversubscription,
  kCpuQuota,
  kSwap,
  kDiskIo,
  kWaiting,
  kMoreWork,
  kThermal,
  kPowerSaving,
  kGpuContention,
  kGpuThrottle,
  kGpuUnused,
  kWarmUp,
  kUnexplained,
};

// These names are read by users' scripts.
std::string_view name_of(FindingKind kind);
std::string_view name_of(Cause cause);

// Whether the cause is in the machine, and not in what the script does.
bool is_external(Cause cause);

// Why some epochs were slow.
struct Explanation {
  Cause cause = Cause::kUnexplained;
  std::string evidence;
  std::string advice;        // empty for the cause's usual advice
  bool is_expected = false;  // the normal cost of running trials in parallel; not reported
};

// Where a finding's `normal` time comes from.
enum class Baseline {
  kOwnEpochs,         // the trial's other epochs
  kComparableTrials,  // earlier trials with the same workload
  kAdjustedTrials,    // other trials, with the effect of the parameters taken out
  kEstimate,          // its own time, minus what the sensors say it lost
  kBaselineLog,       // the log given with --baseline
};

// A line of the user's whose time grew. That time includes the libraries that it calls, but not the user's
// other functions.
struct SlowLine {
  Frame line;
  Seconds normal = 0;  // per epoch
  Seconds slow = 0;
  Stack stack;                     // the one through this line that grew most
  bool has_other_lines = false;    // its times include lines of the function that it cannot be told from
  bool is_normal_a_bound = false;  // the normal epochs have no samples, so `normal` is all of their time

  // The frames of `stack` that come before the line, and the first call that comes after it.
  Stack callers() const;
  const Frame* callee() const;
  // "`read_shard` (data.py:41), in `h5py`: 0.2s to 3.1s an epoch"
  std::string describe(bool is_by_step) const;
};

// One slowdown, in one trial or across several.
struct Finding {
  std::optional<std::int64_t> trial;  // none in a saved log
  FindingKind kind = FindingKind::kStep;
  std::int64_t epoch = 1;  // the first slow one
  std::int64_t last_epoch = 1;
  Seconds normal = 0;  // per epoch
  Seconds slow = 0;
  Explanation explanation;
  Baseline compared_with = Baseline::kOwnEpochs;
  bool has_ended = false;                  // later epochs were normal
  std::vector<std::int64_t> later_trials;  // for kAcrossTrials, the other slow trials
  bool is_being_confirmed = false;         // so the advice need not suggest --confirm
  bool is_by_step = false;                 // its epochs are steps; see `timeline_by_step`
  EpochRange normal_epochs;                // those that were compared; empty if there are none
  EpochRange slow_epochs;
  std::vector<SlowLine> where;  // the largest growth first; see `locate_slowdown`

  // Sets `is_by_step`, and rewords the explanation to match.
  void count_in_steps();

  double ratio() const { return slow / normal; }
  std::vector<std::int64_t> trials() const;
  std::string headline() const;
  std::string advice() const;
  std::string describe_where() const;  // empty if that is not known
};

// All that `sweep doctor` reports.
struct Diagnosis {
  std::vector<Finding> findings;
  std::vector<std::string> notes;  // observations that are not slowdowns
  std::vector<std::string> missing_sensors;
  std::int64_t trials = 0;  // with timed epochs
  std::int64_t epochs = 0;
  std::int64_t steps = 0;                 // of the trials that are timed by step
  std::vector<std::string> warnings;      // why the ranking may mislead
  std::vector<EpochRange> steady_epochs;  // of the first trials, for `profile_notes`
};

std::string describe_line(const Frame& line);  // "`read_shard` (data.py:41)"

// Replaces the word "epoch" with "step".
std::string reworded_for_steps(std::string text);

std::string format_ratio(double ratio);  // "4.3×", "18×"

// Formats numbers as "3, 5-9, 12". A long list ends with "and N more".
std::string format_numbers(const std::vector<std::int64_t>& ascending);

}  // namespace sweep
