#pragma once

#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "orchestrator/model/metric_source.h"

namespace sweep {

// Notices a new fold by its number, for scripts whose epochs and steps do not start over.
class FoldNumbers {
 public:
  // If `first_counts`, even the first number that is seen marks a new fold.
  void note(double number, MetricSource source, bool first_counts);
  // Whether a new fold has been named since the last call.
  bool take_change() { return std::exchange(has_changed_, false); }
  bool has_several() const { return seen_.size() > 1; }

 private:
  std::optional<MetricSource> source_;  // only one is used, since another may count from 0
  std::set<double> seen_;
  bool has_changed_ = false;
};

// The last number in a text such as "Fold 2/5" or "runs/fold_2/log.csv".
std::optional<int> fold_named_in(std::string_view text);

}  // namespace sweep
