#include "orchestrator/search/hypervolume.h"

#include <algorithm>
#include <cmath>

namespace sweep {

OpenRegion::OpenRegion(std::vector<std::vector<double>> front, const std::vector<double>& reference) {
  std::erase_if(front, [&](const auto& point) { return !std::ranges::equal(point, reference, std::less()); });
  Box& whole = boxes_.emplace_back();
  for (std::size_t objective = 0; objective < reference.size(); ++objective) {
    std::vector<double>& limits = limits_.emplace_back(std::vector{-HUGE_VAL, reference[objective]});
    for (const std::vector<double>& point : front) limits.push_back(point[objective]);
    std::ranges::sort(limits);
    whole.high[objective] = limits.size() - 1;
  }
  std::ranges::sort(front);  // in this order, the fewest boxes are split again
  for (const std::vector<double>& point : front) remove_dominated_by(point);
}

// Each box that reaches into the dominated corner gives up one slice for each objective, and the rest of it
// goes.
void OpenRegion::remove_dominated_by(const std::vector<double>& point) {
  std::array<std::size_t, kMaxObjectives> corner{};
  for (std::size_t i = 0; i < limits_.size(); ++i)
    corner[i] = static_cast<std::size_t>(std::ranges::lower_bound(limits_[i], point[i]) - limits_[i].begin());
  std::vector<Box> kept;
  for (Box box : boxes_) {
    bool overlaps = true;
    for (std::size_t i = 0; i < limits_.size(); ++i) overlaps &= box.high[i] > corner[i];
    if (!overlaps) kept.push_back(box);
    for (std::size_t i = 0; overlaps && i < limits_.size(); ++i) {
      if (box.low[i] >= corner[i]) continue;
      kept.emplace_back(box).high[i] = corner[i];
      box.low[i] = corner[i];
    }
  }
  boxes_ = std::move(kept);
}

double OpenRegion::expected_improvement(const std::function<double(std::size_t, double)>& gain_below) const {
  std::vector<std::vector<double>> gains = limits_;
  for (std::size_t objective = 0; objective < gains.size(); ++objective) {
    for (double& each : gains[objective]) each = std::isfinite(each) ? gain_below(objective, each) : 0;
  }
  double sum = 0;
  for (const Box& box : boxes_) {
    double volume = 1;
    for (std::size_t i = 0; i < gains.size(); ++i)
      volume *= std::max(0.0, gains[i][box.high[i]] - gains[i][box.low[i]]);
    sum += volume;
  }
  return sum;
}

}  // namespace sweep
