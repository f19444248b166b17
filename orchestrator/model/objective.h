#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace sweep {

enum class Goal { kMinimize, kMaximize };
enum class Summary { kLast, kBest };

std::string_view name_of(Goal goal);
std::string_view name_of(Summary summary);

// Guesses from a metric's name: accuracies and scores go up, everything else down.
Goal guess_goal(std::string_view metric);

// A number that is not finite never beats anything.
bool is_better(Goal goal, double candidate, double incumbent);

// Such that lower is better, and what is not finite is infinity. Applied twice, it gives a number back.
double as_loss(Goal goal, double value);

// One metric's value at each epoch that reported it.
using Curve = std::map<std::int64_t, double>;

// The metric that ranks trials.
struct Objective {
  std::string name;
  Goal goal = Goal::kMinimize;
  Summary summary = Summary::kLast;

  // Nothing for an empty curve. Not finite for one that diverged.
  std::optional<double> summarize(const Curve& curve) const;

  bool operator==(const Objective&) const = default;
};

}  // namespace sweep
