#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace sweep {

enum class Method { kGrid, kRandom, kSobol, kTpe, kBayes };
inline constexpr std::array<std::string_view, 5> kMethodNames = {"grid", "random", "sobol", "tpe", "bayes"};

inline std::string_view name_of(Method method) {
  return kMethodNames.at(static_cast<std::size_t>(method));
}

// Whether its points depend on the results so far.
inline bool learns(Method method) {
  return method == Method::kTpe || method == Method::kBayes;
}

// `early_terminate`. Steps count a trial's reports of the objective, which are usually its epochs.
struct EarlyStopping {
  enum class Rule { kHyperband, kMedian, kPatience };

  Rule rule = Rule::kHyperband;
  std::int64_t first_step = 1;

  std::vector<std::int64_t> bands;  // hyperband's, ascending
  double eta = 3;
  bool is_strict = false;

  std::int64_t min_trials = 5;  // the median's

  std::int64_t patience = 5;
  double min_delta = 0;
};

}  // namespace sweep
