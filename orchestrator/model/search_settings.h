#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace sweep {

// The sweep file's `method`. `kMethodNames` is in the same order.
enum class Method { kGrid, kRandom, kSobol, kTpe, kBayes };
inline constexpr std::array<std::string_view, 5> kMethodNames = {"grid", "random", "sobol", "tpe", "bayes"};

inline std::string_view name_of(Method method) {
  return kMethodNames.at(static_cast<std::size_t>(method));
}

// Whether the method chooses points from the results so far.
inline bool is_model_based(Method method) {
  return method == Method::kTpe || method == Method::kBayes;
}

// The sweep file's `early_terminate`. Its counts are in `unit`.
struct EarlyStopping {
  enum class Rule { kHyperband, kMedian, kPatience, kAuto };
  // `kUnitNames` is in the same order. Only the epochs and reports that have the objective count.
  enum class Unit { kEpoch, kReport, kStep };
  static constexpr std::array<std::string_view, 3> kUnitNames = {"epoch", "report", "step"};

  Rule rule = Rule::kHyperband;
  std::int64_t first_check = 1;  // `min_iter`: the rules but hyperband prune nothing earlier

  // For hyperband.
  std::vector<std::int64_t> bands;  // where trials are compared, ascending
  double eta = 3;
  bool is_strict = false;  // compare a trial's value at the band, not its best so far

  // For the median rule.
  std::int64_t min_trials = 5;  // how many other trials must have come as far

  // For the patience rule.
  std::int64_t patience = 5;
  double min_delta = 0;

  std::optional<Unit> unit;  // nullopt leaves it to `PruningTracker`

  // No trial can be pruned before this.
  std::int64_t earliest_pruning() const {
    if (rule == Rule::kHyperband) return bands.front();
    return rule == Rule::kPatience ? std::max(first_check, patience + 1) : first_check;
  }
};

inline std::string_view name_of(EarlyStopping::Unit unit) {
  return EarlyStopping::kUnitNames.at(static_cast<std::size_t>(unit));
}

}  // namespace sweep
