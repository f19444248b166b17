#pragma once

// Compares the leaders of a sweep by their results on new seeds.

#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

#include "orchestrator/model/objective.h"

namespace sweep {

struct Replicates {
  std::int64_t trial = 0;      // the leader, in its own sweep
  double first_result = NAN;   // there. It made the trial a leader, so it is biased and is not used
  std::vector<double> values;  // of the new runs that completed
  int failed = 0;
  int infeasible = 0;  // of those that completed
};

struct ComparedLeader {
  enum class Standing { kBest, kTied, kWorse, kUnreliable };

  Replicates runs;
  double mean = NAN;
  double low = NAN;  // with `high`, the 95% interval of the mean
  double high = NAN;
  Standing standing = Standing::kTied;
};

std::string_view name_of(ComparedLeader::Standing standing);

struct Comparison {
  std::vector<ComparedLeader> leaders;  // by their means, but those with a failed or infeasible run last
  bool is_clear = false;                // the first is better than each of the others
  bool ignores_seed = false;            // no leader's results vary
};

// The first beats another if Welch's t-test says so. Since it must beat them all, the tests need no
// correction for their number. They are two-sided, because the same data chose the first.
Comparison compare_replicates(std::vector<Replicates> leaders, Goal goal);

}  // namespace sweep
