#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/base/units.h"
#include "orchestrator/model/assessment.h"
#include "orchestrator/model/metric_source.h"
#include "orchestrator/model/objective.h"
#include "orchestrator/model/requested_point.h"
#include "orchestrator/model/space.h"
#include "orchestrator/model/state.h"

namespace sweep {

// Whether a trial counts its epochs from 0 or 1, and whether it does so in `@sweep` lines or in free text.
// The database stores these numbers.
enum class Numbering {
  kUnknown = 0,  // no epoch number has been seen yet
  kFromOne = 1,
  kFromZero = 2,
  kFreeTextFromOne = 3,
  kFreeTextFromZero = 4
};

// An unfinished trial, with the results of its attempts so far.
struct Trial {
  std::int64_t number = 0;
  std::int64_t key = 0;  // identifies its point; see `Space::key_of`
  Point point;
  std::int64_t seed = 0;
  int attempts = 0;
  int failures = 0;  // failed attempts, which count against `retries`
  Numbering numbering = Numbering::kUnknown;
  std::int64_t epochs = 0;
  Curve objective_curve;
  int repeat = 0;            // from 0, under `repeats`
  bool is_detached = false;  // an earlier run left its last attempt queued or running on a cluster

  bool logs_from_zero = false;  // the epochs in its library calls and metric files count from 0
  Curve objective_steps;
  MetricSource objective_step_source = MetricSource::kOutput;
  MetricSource objective_epoch_source = MetricSource::kOutput;  // of the last value in `objective_curve`
};

// Whether the objective's best value may be among its steps. It may not if they are batches that an epoch's
// value sums up, as printed steps usually are. The other arguments describe the objective by epoch: its last
// source, whether its last value is the last step's, and how many epochs have it.
bool do_steps_count(const Trial& trial, MetricSource source, bool ends_at_last_step, std::int64_t epochs);

// The trial's score. It is nullopt if it never reported the objective, and not finite if it diverged.
std::optional<double> score_of(const Trial& trial, const Objective& objective);

// The first step with the best finite value, if the steps show it better than the epochs do.
std::optional<std::int64_t> best_step_of(const Trial& trial, const Objective& objective);

// A point's objective. Under `repeats`, `trial` is the point's first trial and `objective` is the mean of
// all.
struct PointScore {
  std::int64_t trial = 0;
  double objective = 0;
  Point point;
};

// How many trials are in each state.
using Counts = std::map<State, std::int64_t>;

// A trial's result, as samplers need it.
struct TrialResult {
  State state = State::kPending;
  double objective = NAN;      // of a pruned trial, its last value
  std::int64_t epochs = 0;     // or its last step, if the objective came with steps
  bool has_plateaued = false;  // pruned by the `patience` rule, so more epochs would not have helped
  Assessment assessment;       // empty unless it has a final value, and `SweepSpec::needs_assessment`

  bool has_final_value() const { return state == State::kCompleted || has_plateaued; }
  void add(Assessment assessed) {
    assessment = std::move(assessed);
    if (std::isnan(objective) && !assessment.objectives.empty()) objective = assessment.objectives.front();
  }
};
TrialResult result_of(State state, std::optional<Reason> reason, const Trial& trial,
                      const Objective& objective);

// A trial stored by an earlier run.
struct PastTrial {
  std::int64_t number = 0;
  std::int64_t key = 0;
  int repeat = 0;
  TrialResult result;
  Coordinates coordinates;  // loaded only if `SweepSpec::needs_stored_points`, and it lies in the space
  // The objective, loaded only for a finished trial under `early_terminate`.
  Curve curve;
  Curve steps;
};

// A finished point of an earlier sweep, from `learn_from`.
struct Hint {
  Point point;
  double standing = 0;  // from 0 for the best of its sweep to 1 for the worst
};

// The stored trials that a run starts from. Those outside the current space are only counted, in `outdated`.
struct History {
  std::vector<PastTrial> trials;  // in order of number
  std::vector<Trial> unfinished;  // in order of number
  std::int64_t next_number = 0;
  Counts counts;
  std::int64_t outdated = 0;
  std::optional<PointScore> best;
  std::vector<RequestedPoint> added;  // by `sweep add`, oldest first, whether or not they have run
  std::vector<Hint> hints;
  Seconds seconds_run = 0;  // loaded only under `time_budget`

  std::int64_t count(State state) const { return counts.contains(state) ? counts.at(state) : 0; }
  std::int64_t finished() const { return std::ssize(trials) - std::ssize(unfinished); }
};

}  // namespace sweep
