#include "orchestrator/search/hypervolume.h"

#include <gmock/gmock.h>

#include "orchestrator/base/random.h"
#include "orchestrator/search/warping.h"

namespace sweep::test {
namespace {

constexpr int kLatticeSide = 5;

// Counts the unit cells that the point dominates and the front does not.
int cells_gained(const std::vector<std::vector<double>>& front, const std::vector<double>& point) {
  int gained = 0;
  std::vector<double> cell(point.size());
  for (int index = 0; index < std::pow(kLatticeSide, point.size()); ++index) {
    for (int rest = index; double& each : cell)
      each = std::exchange(rest, rest / kLatticeSide) % kLatticeSide;
    const auto dominates_cell = [&](const auto& each) {
      return std::ranges::equal(each, cell, std::less_equal());
    };
    gained += dominates_cell(point) && std::ranges::none_of(front, dominates_cell) ? 1 : 0;
  }
  return gained;
}

TEST(Hypervolume, ACertainResultGainsTheCellsThatOnlyItDominates) {
  Random random(1, 1);
  for (int round = 0; round < 60; ++round) {
    std::vector<std::vector<double>> front(1 + random.below(6), std::vector<double>(2 + round % 3));
    for (std::vector<double>& point : front)
      std::ranges::generate(point, [&] { return random.below(kLatticeSide + 1); });
    const std::vector<double> point = front.back();
    front.pop_back();
    const OpenRegion region(front, std::vector<double>(point.size(), kLatticeSide));
    EXPECT_EQ(region.expected_improvement(
                  [&](std::size_t i, double limit) { return std::max(0.0, limit - point[i]); }),
              cells_gained(front, point));
  }
}

TEST(Hypervolume, TheExpectedGainOfAWarpedLossAgreesWithSampling) {
  constexpr int kSamples = 20'000;
  const LogWarp warp({1, 1.5, 2, 4, 30});
  Random random(1, 1);
  double sum = 0;
  for (int i = 0; i < kSamples; ++i) sum += std::max(0.0, 3 - warp.loss_of(-0.5 + 0.8 * random.normal()));
  EXPECT_NEAR(warp.expected_gain(3, -0.5, 0.8), sum / kSamples, 0.03);
}

}  // namespace
}  // namespace sweep::test
