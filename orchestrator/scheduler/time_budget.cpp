#include "orchestrator/scheduler/time_budget.h"

#include <algorithm>

namespace sweep {

void TimeBudget::start() {
  if (is_spent()) return;
  // A run that ends between two ticks is not charged for the rest.
  const Seconds tick = std::min(left_, std::clamp(std::min(budget_ / 200, counted_ / 20), 0.1, 5.0));
  timer_ = clock_.after(tick, [this, tick] {
    left_ -= tick;
    counted_ += tick;
    start();
    on_tick_(counted_);
  });
}

}  // namespace sweep
