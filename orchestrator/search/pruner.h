#pragma once

#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "orchestrator/model/objective.h"
#include "orchestrator/model/search_settings.h"

namespace sweep {

// What the rules need to know of a trial's objective so far. A loss is a value converted by `as_loss`: lower
// is better, and one that is not finite is infinity. It is updated at each step, so that no rule scans the
// curve.
struct Losses {
  std::int64_t steps = 0;  // a pruner is never given 0
  double latest = INFINITY;
  double best = INFINITY;
  double last_compared = INFINITY;  // what `value_to_compare` last returned

  // The latest loss that improved on the one before by more than `min_delta`.
  double last_improvement = INFINITY;
  std::int64_t steps_since_improvement = 0;

  void add(double loss, double min_delta);
};

// One rule of `early_terminate`, which decides whether a running trial should stop.
//
// A pruner keeps no state. `PruningTracker` owns it, keeps the values of all trials, and calls it on the
// scheduler's thread, so both methods must be quick. They must not throw, and must depend only on their
// arguments and the settings: the tracker repeats calls to resume a sweep.
//
// To add a rule:
// - Implement this interface in pruner.cpp, and return it from `make_pruner`. `MedianPruner` is an example.
// - Add it to `EarlyStopping::Rule`, and read its keys in config/early_stopping.cpp. List them in
//   config/keys.cpp and schemas/sweep.schema.json.
// - Add a `Reason` in model/state.h and model/state.cpp, and list it in `PruningTracker::check_trial`.
// - Test it in tests/search/pruning_test.cpp.
class Pruner {
 public:
  virtual ~Pruner() = default;

  // The value to record for this trial at step `losses.steps`, for comparison with other trials. Return
  // nullopt if the rule does not compare trials at this step. The value must not be NaN.
  virtual std::optional<double> value_to_compare(const Losses& losses) const = 0;

  // For each step, what `value_to_compare` returned for every trial that reached it, in ascending order.
  using PeerValues = std::map<std::int64_t, std::vector<double>>;

  // Returns nullopt to let the trial continue, or else an explanation for the user, such as "its best loss
  // was 0.9, against a median of 0.4". `peers` already includes this trial's own values.
  virtual std::optional<std::string> reason_to_prune(const Losses& losses, const PeerValues& peers) const = 0;
};

std::unique_ptr<Pruner> make_pruner(const EarlyStopping& settings, const Objective& objective);

}  // namespace sweep
