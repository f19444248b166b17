#include "orchestrator/analysis/importance.h"

#include <gmock/gmock.h>

#include <functional>
#include <numbers>

#include "orchestrator/base/random.h"

namespace sweep {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Lt;

class ParameterImportance : public ::testing::TestWithParam<int> {
 protected:
  // `draw` fills in a point and returns its loss.
  Importance estimate(const std::vector<std::string>& names, std::size_t count,
                      const std::function<double(Point&)>& draw) {
    std::vector<Point> points(count);
    std::vector<ScoredPoint> scored(count);
    for (std::size_t i = 0; i < count; ++i) scored[i] = {&points[i], draw(points[i])};
    return estimate_importance(names, scored);
  }

  double uniform(Point& point, const char* name) {
    point.push_back({name, random_.uniform()});
    return point.back().value.real();
  }

  std::size_t choice(Point& point, const char* name, std::size_t count) {
    const std::size_t index = random_.below(count);
    point.push_back({name, "choice " + std::to_string(index)});
    return index;
  }

  Random random_{GetParam(), 1};
};

TEST_P(ParameterImportance, MatchesTheVariancesOfASum) {
  const Importance found = estimate({"a", "b", "c", "idle"}, 600, [&](Point& p) {
    uniform(p, "idle");
    return 2 * uniform(p, "a") + 4 * uniform(p, "b") + uniform(p, "c") + 0.1 * random_.normal();
  });
  EXPECT_THAT(found.shares, ElementsAre(DoubleNear(4 / 21.0, 0.05), DoubleNear(16 / 21.0, 0.07),
                                        DoubleNear(1 / 21.0, 0.03), Lt(0.005)));
  EXPECT_GT(found.explained, 0.9);
}

// Ishigami's function: c has no effect by itself, and the total effects are 0.56, 0.44 and 0.24.
TEST_P(ParameterImportance, IncludesInteractions) {
  const Importance found = estimate({"a", "b", "c", "idle"}, 3000, [&](Point& p) {
    const auto angle = [&](const char* name) { return (2 * uniform(p, name) - 1) * std::numbers::pi; };
    uniform(p, "idle");
    return std::sin(angle("a")) * (1 + 0.1 * std::pow(angle("c"), 4)) + 7 * std::pow(std::sin(angle("b")), 2);
  });
  EXPECT_THAT(found.shares,
              ElementsAre(DoubleNear(0.45, 0.07), DoubleNear(0.36, 0.07), DoubleNear(0.19, 0.07), Lt(0.01)));
}

TEST_P(ParameterImportance, IsNotBiasedTowardsManyValues) {
  const Importance found = estimate({"few", "many", "real"}, 100, [&](Point& p) {
    choice(p, "many", 30);
    uniform(p, "real");
    return (choice(p, "few", 3) == 1 ? 3 : 0) + random_.normal();
  });
  EXPECT_GT(found.shares.at(0), 0.85);
}

TEST_P(ParameterImportance, GivesAConditionalParameterNoCreditForItsParent) {
  const Importance found = estimate({"optimizer", "momentum"}, 100, [&](Point& p) {
    const bool has_momentum = choice(p, "optimizer", 2) == 0;
    if (has_momentum) uniform(p, "momentum");
    return (has_momentum ? 1 : 0) + 0.1 * random_.normal();
  });
  EXPECT_GT(found.shares.at(0), 0.95);
}

TEST_P(ParameterImportance, SurvivesAnExplodedLoss) {
  int drawn = 0;
  const Importance found = estimate({"a", "idle"}, 100, [&](Point& p) {
    uniform(p, "idle");
    return uniform(p, "a") + (++drawn == 50 ? 1e300 : 0);
  });
  EXPECT_GT(found.shares.at(0), 0.85);
}

TEST_P(ParameterImportance, SaysWhyItIsUnavailable) {
  const auto noise = [&](Point& p) { return 0 * uniform(p, "a") * uniform(p, "b") + random_.normal(); };
  EXPECT_THAT(estimate({"a", "b"}, 200, noise).why_unavailable, HasSubstr("noise"));
  EXPECT_THAT(estimate({"a", "b"}, 7, noise).why_unavailable, HasSubstr("8 points, and there are 7"));
  EXPECT_THAT(estimate({}, 20, noise).why_unavailable, HasSubstr("no parameter"));
  EXPECT_THAT(estimate({"a"}, 20, [&](Point& p) { return 0 * uniform(p, "a"); }).why_unavailable,
              HasSubstr("same value"));
}

INSTANTIATE_TEST_SUITE_P(Seeds, ParameterImportance, ::testing::Values(1, 2, 3));

}  // namespace
}  // namespace sweep
