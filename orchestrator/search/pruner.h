#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "orchestrator/model/objective.h"
#include "orchestrator/model/search_settings.h"

namespace sweep {

// A trial's objective at each step so far, converted by `as_loss`: lower is better, and a value that is not
// finite is infinity. Step N is `losses[N - 1]`. A pruner is never given an empty span.
using Losses = std::span<const double>;

// One rule of `early_terminate`, which decides whether a running trial should stop.
//
// A pruner keeps no state. `PruningTracker` owns it, keeps the values of all trials, and calls it on the
// scheduler's thread, so both methods must be quick. They must not throw, and must depend only on their
// arguments and the settings: the tracker repeats calls to remove a trial's values and to resume a sweep.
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

  // The value to record for this trial at step `losses.size()`, for comparison with other trials. Return
  // nullopt if the rule does not compare trials at this step. The value must not be NaN.
  virtual std::optional<double> value_to_compare(Losses losses) const = 0;

  // For each step, what `value_to_compare` returned for every trial that reached it, in ascending order.
  using PeerValues = std::map<std::size_t, std::vector<double>>;

  // Returns nullopt to let the trial continue, or else an explanation for the user, such as "its best loss
  // was 0.9, against a median of 0.4". `peers` already includes this trial's own values.
  virtual std::optional<std::string> reason_to_prune(Losses losses, const PeerValues& peers) const = 0;
};

std::unique_ptr<Pruner> make_pruner(const EarlyStopping& settings, const Objective& objective);

}  // namespace sweep
