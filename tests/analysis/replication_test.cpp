#include "orchestrator/analysis/replication.h"

#include <gmock/gmock.h>

#include "orchestrator/base/random.h"

namespace sweep::test {
namespace {

TEST(Replication, GivesStudentsInterval) {
  const Comparison comparison =
      compare_replicates({{7, 0, {1, 2, 3, 4, 5}}, {8, 0, {11, 12, 13}}}, Goal::kMaximize);
  EXPECT_TRUE(comparison.is_clear);
  EXPECT_EQ(comparison.leaders[0].runs.trial, 8);
  EXPECT_NEAR(comparison.leaders[1].low, 1.0368, 1e-4);
  EXPECT_NEAR(comparison.leaders[1].high, 4.9632, 1e-4);
}

// `draw` gives a result of the leader with that index.
double share_called_clear(int leaders, int seeds, const std::function<double(Random&, int)>& draw) {
  constexpr int kSimulations = 4000;
  Random random(leaders, static_cast<std::uint64_t>(seeds));
  int clear = 0;
  for (int i = 0; i < kSimulations; ++i) {
    std::vector<Replicates> runs(static_cast<std::size_t>(leaders));
    for (int leader = 0; Replicates & each : runs) {
      for (int seed = 0; seed < seeds; ++seed) each.values.push_back(draw(random, leader));
      ++leader;
    }
    clear += compare_replicates(std::move(runs), Goal::kMinimize).is_clear ? 1 : 0;
  }
  return static_cast<double>(clear) / kSimulations;
}

TEST(Replication, SeldomCallsEqualLeadersClear) {
  const std::vector<std::pair<std::string, std::function<double(Random&, int)>>> noises = {
      {"normal", [](Random& random, int) { return random.normal(); }},
      {"unequal", [](Random& random, int leader) { return random.normal() * (1 + 2 * leader); }},
      {"skewed", [](Random& random, int) { return std::exp(random.normal()); }},
      {"coarse", [](Random& random, int) { return std::round(random.normal()); }}};
  for (const auto& [name, draw] : noises) {
    for (const auto& [leaders, seeds] : {std::pair(2, 3), {2, 5}, {2, 20}, {3, 5}}) {
      const double share = share_called_clear(leaders, seeds, draw);
      RecordProperty(name + "_" + std::to_string(leaders) + "x" + std::to_string(seeds),
                     std::to_string(share));
      EXPECT_LE(share, 0.05) << name << ", " << leaders << " leaders, " << seeds << " seeds";
    }
  }
}

TEST(Replication, FindsALeadOfThreeDeviations) {
  EXPECT_GT(share_called_clear(
                3, 5, [](Random& random, int leader) { return random.normal() - (leader == 1 ? 3 : 0); }),
            0.9);
}

TEST(Replication, ALeaderThatBreaksAConstraintOnSomeSeedCannotWin) {
  const Comparison sometimes =
      compare_replicates({{1, 0, {1, 2, 1}, 0, 1}, {2, 0, {8, 9, 8}}}, Goal::kMinimize);
  EXPECT_EQ(sometimes.leaders[0].runs.trial, 2);
  EXPECT_FALSE(sometimes.is_clear);
  EXPECT_FALSE(compare_replicates({{1, 0, {}, 3}, {2, 0, {8, 9, 8}}}, Goal::kMinimize).is_clear);
  EXPECT_TRUE(compare_replicates({{1, 0, {1, 2, 1}, 0, 3}, {2, 0, {8, 9, 8}}}, Goal::kMinimize).is_clear);
}

}  // namespace
}  // namespace sweep::test
