#include "orchestrator/search/milestones.h"

#include <bit>

namespace sweep {

std::int64_t next_milestone(std::int64_t position) {
  if (position < 2) return position + 1;
  const auto power = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(position)));
  return position < power + power / 2 ? power + power / 2 : 2 * power;
}

std::vector<double> losses_at_milestones(const Curve& curve, Goal goal) {
  std::vector<double> losses;
  double best = INFINITY;
  std::int64_t position = 0;
  for (const CurvePoint& point : curve) {
    best = std::min(best, as_loss(goal, point.value));
    if (next_milestone(position) == position + 1) losses.push_back(best);
    ++position;
  }
  return losses;
}

}  // namespace sweep
