#pragma once

#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/model/objective.h"
#include "orchestrator/model/search_settings.h"

namespace sweep {

// What the rules need to know of a trial's objective so far. A loss is a value converted by `as_loss`: lower
// is better, and one that is not finite is infinity. It is updated at each value, so that no rule scans the
// curve.
struct Losses {
  std::int64_t trial = 0;
  std::int64_t planned_length = 0;  // as its `epochs` parameter says, or 0
  std::int64_t position = 0;        // how far the trial has come, in the unit of `early_terminate`
  double latest = INFINITY;
  double best = INFINITY;

  // The latest position at which it was compared with other trials, or 0, and its value there.
  std::int64_t compared_at = 0;
  double last_compared = INFINITY;
  bool was_just_compared = false;                         // by its latest loss
  std::vector<std::pair<std::int64_t, double>> compared;  // all those positions and values

  // The latest loss that improved on the one before by more than `min_delta`, and its position.
  double last_improvement = INFINITY;
  std::int64_t improved_at = 0;

  void add(std::int64_t new_position, double loss, double min_delta);
};

struct CompletedTrial {
  double loss = 0;  // its objective
  Losses losses;
};

// What is known of all the trials.
struct Peers {
  static constexpr std::size_t kLeaders = 2;

  // For each position at which trials are compared, the values of all that reached it, in ascending order.
  std::map<std::int64_t, std::vector<double>> values;
  std::vector<CompletedTrial> leaders;  // the best first
  std::int64_t completed = 0;
  std::int64_t longest = 0;  // the length of the longest completed trial
};

// One rule of `early_terminate`, which decides whether a running trial should stop.
//
// A pruner keeps no state. `LossTable` owns it, keeps the values of all trials, and calls it on the
// scheduler's thread, so its methods must be quick. They must not throw, and must depend only on their
// arguments and the settings: calls are repeated to resume a sweep.
//
// To add a rule:
// - Implement this interface in pruner.cpp, and return it from `make_pruner`. `MedianPruner` is an example.
// - Add it to `EarlyStopping::Rule`, and read its keys in config/early_stopping.cpp. List them in
//   config/keys.cpp and schemas/sweep.schema.json.
// - Add a `Reason` in model/state.h and model/state.cpp, and list it in `PruningTracker::check`.
// - Test it in tests/search/pruning_test.cpp.
class Pruner {
 public:
  virtual ~Pruner() = default;

  // The first position after this one at which the rule compares trials, or INT64_MAX.
  virtual std::int64_t next_comparison(std::int64_t /*position*/) const { return INT64_MAX; }
  // The value to record for a trial that has just reached such a position. It must not be NaN.
  virtual double value_to_compare(const Losses& losses) const { return losses.latest; }

  // Returns nullopt to let the trial continue, or else an explanation for the user, such as "its best loss
  // was 0.9, against a median of 0.4". `peers` already includes this trial's own values.
  virtual std::optional<std::string> reason_to_prune(const Losses& losses, const Peers& peers) const = 0;
};

// Holds the settings that every rule needs.
class ConfiguredPruner : public Pruner {
 public:
  ConfiguredPruner(EarlyStopping settings, Objective objective)
      : settings_(std::move(settings)), objective_(std::move(objective)) {}

 protected:
  std::string_view unit() const { return name_of(settings_.unit.value()); }
  std::string format_loss(double loss) const;

  EarlyStopping settings_;
  Objective objective_;
};

// `settings` must have its `unit`.
std::unique_ptr<Pruner> make_pruner(const EarlyStopping& settings, const Objective& objective);

}  // namespace sweep
