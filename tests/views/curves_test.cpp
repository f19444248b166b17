#include "orchestrator/views/curves.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "orchestrator/base/random.h"

namespace sweep {
namespace {

TEST(Curves, DownsamplingKeepsBothEndsAndTheExtremesInOrder) {
  Random random(1, 0);
  for (int round = 0; round < 300; ++round) {
    std::vector<CurvePoint> points(1 + random.below(200));
    for (std::int64_t epoch = 0; CurvePoint & point : points) point = {++epoch, random.normal()};
    const std::size_t max_points = 4 + random.below(60);
    const std::vector<CurvePoint> kept = downsample(points, max_points);
    ASSERT_LE(kept.size(), max_points);
    ASSERT_EQ(kept.front().epoch, 1);
    ASSERT_EQ(kept.back().epoch, std::ssize(points));
    ASSERT_EQ(std::ranges::adjacent_find(kept, std::greater_equal(), &CurvePoint::epoch), kept.end());
    ASSERT_EQ(std::ranges::max(kept, {}, &CurvePoint::value).epoch,
              std::ranges::max(points, {}, &CurvePoint::value).epoch);
    ASSERT_EQ(std::ranges::min(kept, {}, &CurvePoint::value).epoch,
              std::ranges::min(points, {}, &CurvePoint::value).epoch);
  }
}

TEST(Curves, TrainingAndValidationShareAPanel) {
  const Timeline timeline{.epochs = {{1, 1, 1, {{"loss", 4}, {"void", NAN}, {"value", 7}}},
                                     {2, 1, 1, {{"val/acc", 1}, {"val_loss", 5}, {"loss", HUGE_VAL}}}}};
  std::vector<std::string> seen;
  for (const Panel& panel : group_into_panels(metric_series(timeline), "val/acc")) {
    seen.push_back(panel.title + " " + std::to_string(panel.series.size()));
    EXPECT_LT(panel.low, panel.high);
  }
  EXPECT_THAT(seen, ::testing::ElementsAre("val/acc 1", "loss (infinite at epoch 2) 2", "value 1"));
}

}  // namespace
}  // namespace sweep
