#include "orchestrator/search/final_losses.h"

#include <algorithm>
#include <cmath>

namespace sweep {
namespace {

struct LaterGain {
  double loss = 0;  // at a milestone
  double gain = 0;  // from there to the end
};

// `gains` is in order of loss.
double median_gain_near(const std::vector<LaterGain>& gains, double loss) {
  constexpr std::ptrdiff_t kNeighbours = 5;
  if (gains.empty()) return 0;
  const std::ptrdiff_t place = std::ranges::lower_bound(gains, loss, {}, &LaterGain::loss) - gains.begin();
  const std::ptrdiff_t end =
      std::min(std::ssize(gains), std::max(place + (kNeighbours + 1) / 2, kNeighbours));
  std::vector<LaterGain> nearest(gains.begin() + std::max<std::ptrdiff_t>(end - kNeighbours, 0),
                                 gains.begin() + end);
  std::ranges::sort(nearest, {}, &LaterGain::gain);
  return nearest[(nearest.size() - 1) / 2].gain;
}

}  // namespace

void estimate_final_losses(std::vector<Observation>& observations) {
  using enum Observation::Outcome;
  // An estimate keeps at least this share of its distance from the best result, so that it never leads.
  constexpr double kShareOfGapKept = 0.25;
  std::size_t milestones = 0;
  double best = INFINITY;
  for (const Observation& each : observations) {
    milestones = std::max(milestones, each.milestones.size());
    if (each.outcome == kScored) best = std::min(best, each.loss);
  }
  // From the longest curves down, so that each estimate can rest on those of the points that went further.
  for (; milestones > 0; --milestones) {
    std::vector<LaterGain> gains;
    for (const Observation& each : observations) {
      if (each.outcome != kScored || each.milestones.size() < milestones) continue;
      const double loss = each.milestones[milestones - 1];
      if (std::isfinite(loss - each.loss)) gains.push_back({loss, loss - each.loss});
    }
    std::ranges::stable_sort(gains, {}, &LaterGain::loss);
    for (Observation& each : observations) {
      if (each.outcome != kPruned || each.milestones.size() != milestones) continue;
      const double so_far = each.milestones.back();
      double estimate = so_far - median_gain_near(gains, so_far);
      if (std::isfinite(best))
        estimate = std::max(estimate, best + kShareOfGapKept * std::max(so_far - best, 0.0));
      if (!std::isfinite(estimate)) continue;
      each.outcome = kScored;
      each.loss = estimate;
      each.epochs = 0;
    }
  }
}

}  // namespace sweep
