#pragma once

#include "orchestrator/analysis/causes.h"

namespace sweep {

// Looks for a slowdown over a sweep whose trials all differ, by fitting their times to their parameters.
class Drift {
 public:
  // In the order in which they ran. Of very many trials it keeps an even selection.
  void add(std::int64_t trial, const Point& work, const EpochSummary& steady);

  struct Result {
    std::vector<Finding> findings;
    std::string note;  // when the times rise, but the parameters rise with them
  };
  Result conclude() const;

 private:
  struct Sample {
    std::int64_t trial = 0;
    Point work;
    EpochSummary steady;
  };

  std::optional<std::vector<Seconds>> times_at_equal_work() const;

  std::vector<Sample> samples_;
  std::int64_t offered_ = 0;
  std::int64_t stride_ = 1;
};

}  // namespace sweep
