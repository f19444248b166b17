#pragma once

#include <array>
#include <cstdint>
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

// The sweep file's `early_terminate`. A step is one report of the objective, which is usually one epoch.
struct EarlyStopping {
  enum class Rule { kHyperband, kMedian, kPatience };

  Rule rule = Rule::kHyperband;
  std::int64_t first_step = 1;  // `min_iter`: the median and patience rules prune nothing earlier

  // For hyperband.
  std::vector<std::int64_t> bands;  // the steps at which trials are compared, ascending
  double eta = 3;
  bool is_strict = false;  // compare a trial's value at the band, not its best so far

  // For the median rule.
  std::int64_t min_trials = 5;  // how many other trials must have reached the step

  // For the patience rule.
  std::int64_t patience = 5;
  double min_delta = 0;
};

}  // namespace sweep
