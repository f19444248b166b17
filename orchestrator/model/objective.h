#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/model/curve.h"

namespace sweep {

enum class Goal { kMinimize, kMaximize };
enum class Summary { kLast, kBest };  // which epoch's value scores a trial

std::string_view name_of(Goal goal);
std::string_view name_of(Summary summary);

// Guesses from a metric's name: accuracies and scores are maximized, and everything else is minimized.
Goal guess_goal(std::string_view metric);

// Whether `candidate` is strictly better. A value that is not finite is worse than every finite one.
bool is_better(Goal goal, double candidate, double incumbent);

// Converts a value so that lower is better. NaN and both infinities become +infinity. Applying it to a finite
// loss gives the original value back.
double as_loss(Goal goal, double value);

// W&B's `X.min` and `X.max` name the lowest and the highest value of X.
struct Extreme {
  std::string metric;
  Goal goal = Goal::kMinimize;
};
std::optional<Extreme> extreme_named(std::string_view name);

// X for `X.min` or `X.max`, and otherwise the name itself.
inline std::string reported_metric_of(const std::string& name) {
  return extreme_named(name).value_or(Extreme{name}).metric;
}

// A metric, or another column of `results`, and its better direction.
struct Criterion {
  std::string name;
  Goal goal = Goal::kMinimize;
};

inline constexpr std::size_t kMaxObjectives = 4;
inline constexpr std::string_view kPeakMemory = "peak_rss_bytes";

// Whether `sweep` measures this itself for each trial, so that a script need not report it.
inline bool is_measured(std::string_view name) {
  return name == "seconds" || name == kPeakMemory;
}

// The metric that ranks trials.
struct Objective {
  std::string name;
  Goal goal = Goal::kMinimize;
  Summary summary = Summary::kLast;
  bool averages_folds = false;

  // The trial's score. It is nullopt for an empty curve, and not finite if the trial diverged.
  std::optional<double> summarize(const Curve& curve) const;

  bool operator==(const Objective&) const = default;
};

inline std::vector<Criterion> all_objectives(const std::optional<Objective>& first,
                                             std::vector<Criterion> others) {
  if (first) others.insert(others.begin(), {first->name, first->goal});
  return others;
}

}  // namespace sweep
