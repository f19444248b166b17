#include "orchestrator/model/timeline_thinner.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace sweep::test {
namespace {

TEST(TimelineThinner, KeepsWhatAPlotOrTheDoctorWouldShow) {
  TimelineThinner thinner(100);
  for (std::int64_t first = 1; first < 10'000; first += 1000) {
    Timeline part;
    for (std::int64_t number = first; number < first + 1000; ++number) {
      const double loss = number == 4321 ? -5 : number >= 8765 ? NAN : 1;
      Epoch& epoch = part.epochs.emplace_back(Epoch{number,
                                                    number < 3333 ? 1 : 2,
                                                    number == 6543   ? 30.0
                                                    : number <= 5000 ? 1.0
                                                                     : 2.0,
                                                    {{"loss", loss}}});
      if (number <= 1234)
        epoch.metrics.push_back({"early", number == 1234 ? 0.5 : static_cast<double>(number % 2)});
      part.usage.push_back({number, number, 1});
      part.usage.back().resources[Sensor::kCpu] = 1;
    }
    thinner.add(std::move(part));
  }
  const Timeline thinned = std::move(thinner).finish();
  const auto at = [&](std::int64_t number) {
    return *std::ranges::lower_bound(thinned.epochs, number, {}, &Epoch::number);
  };

  EXPECT_LT(thinned.epochs.size() + thinned.usage.size(), 420);
  EXPECT_EQ(thinned.epoch_count(), 10'000);
  for (const std::int64_t kept : {1, 3333, 6543, 8765, 10'000}) EXPECT_EQ(at(kept).number, kept);
  EXPECT_EQ(at(6543).seconds, 30);
  EXPECT_EQ(at(4800).seconds, 1);
  EXPECT_EQ(at(5200).seconds, 2);
  double lowest = 1;
  double last_early = NAN;
  for (const Epoch& epoch : thinned.epochs) {
    lowest = std::fmin(lowest, epoch.metric("loss"));
    if (!std::isnan(epoch.metric("early"))) last_early = epoch.metric("early");
  }
  EXPECT_EQ(lowest, -5);
  EXPECT_EQ(last_early, 0.5);
  Resources total;
  for (const UsageReport& report : thinned.usage) total.append(report.resources);
  EXPECT_EQ(total[Sensor::kCpu], 10'000);
}

Timeline thin_times(Seconds (*time_of)(std::int64_t)) {
  Timeline whole;
  for (std::int64_t number = 1; number <= 60'000; ++number)
    whole.epochs.push_back({number, 1, time_of(number)});
  TimelineThinner thinner(8);
  thinner.add(std::move(whole));
  return std::move(thinner).finish();
}

TEST(TimelineThinner, KeepsAStallAfterManySmallerOnes) {
  const Timeline thinned = thin_times([](std::int64_t number) {
    return number == 55'003 ? 3600.0 : number % 100 == 0 ? 3 : 1;
  });
  EXPECT_EQ(std::ranges::max(thinned.epochs, {}, &Epoch::seconds).number, 55'003);
}

TEST(TimelineThinner, TreatsARegularPatternAlikeThroughout) {
  const Timeline thinned = thin_times([](std::int64_t number) { return number % 2 == 0 ? 3.0 : 1; });
  EXPECT_LT(std::ranges::count_if(thinned.epochs, [](const Epoch& epoch) { return epoch.seconds != 2; }), 6);
}

}  // namespace
}  // namespace sweep::test
