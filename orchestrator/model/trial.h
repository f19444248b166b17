#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/base/units.h"
#include "orchestrator/model/objective.h"
#include "orchestrator/model/space.h"
#include "orchestrator/model/state.h"

namespace sweep {

// How a trial's tagged lines, or else its ordinary output, number its epochs. Stored by value.
enum class Numbering {
  kUnnamed = 0,
  kFromOne = 1,
  kFromZero = 2,
  kFreeTextFromOne = 3,
  kFreeTextFromZero = 4
};

// A trial that is still to finish, with what its earlier attempts left.
struct Trial {
  std::int64_t number = 0;
  std::int64_t key = 0;  // of its point, in the space
  Point point;
  std::int64_t seed = 0;
  int attempts = 0;
  int failures = 0;  // retries spent
  Numbering numbering = Numbering::kUnnamed;
  std::int64_t epochs = 0;
  Curve objective_curve;
  int repeat = 0;
  bool is_detached = false;  // an earlier run left its last attempt there
};

// A trial or, under `repeats`, the first trial of a point and the mean of them all.
struct PointScore {
  std::int64_t trial = 0;
  double objective = 0;
  Point point;
};

// How many trials are in each state.
using Counts = std::map<State, std::int64_t>;

// How a trial came out, as samplers need it.
struct TrialResult {
  State state = State::kPending;
  double objective = NAN;  // of a pruned trial, its last value
  std::int64_t epochs = 0;
  bool has_plateaued = false;  // it was pruned for that, so its value is as good as final

  bool has_final_value() const { return state == State::kCompleted || has_plateaued; }
};
TrialResult result_of(State state, std::optional<Reason> reason, const Curve& curve,
                      const Objective& objective);

struct PastTrial {
  std::int64_t number = 0;
  std::int64_t key = 0;
  int repeat = 0;
  TrialResult result;
  Coordinates place;          // only if the sweep needs stored points
  std::vector<double> curve;  // of a finished trial, and only for early stopping
};

// What earlier runs left for this one. Trials outside the space count only as `outdated`.
struct History {
  std::vector<PastTrial> trials;  // by number
  std::vector<Trial> unfinished;  // likewise
  std::int64_t next_number = 0;
  Counts counts;
  std::int64_t outdated = 0;
  std::optional<PointScore> best;

  std::int64_t count(State state) const { return counts.contains(state) ? counts.at(state) : 0; }
  std::int64_t finished() const { return std::ssize(trials) - std::ssize(unfinished); }
};

}  // namespace sweep
