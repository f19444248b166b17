#include "orchestrator/analysis/edges.h"

#include "config/loading.h"

namespace sweep::test {
namespace {

// The values of x are best first, and no two results tie.
std::string edge_advice_for(const std::string& definition, const std::vector<double>& values) {
  std::vector<RankedPoint> points;
  for (const double x : values) points.push_back({{{"x", x}}, static_cast<double>(points.size())});
  return join(
      advise_on_edges(movable_range_ends(load("method: random\n" + with_x(definition)).spec.space), points),
      "\n");
}

TEST(Edges, NameTheEndAndAWiderValue) {
  const std::string rate = "{distribution: log_uniform_values, min: 0.0001, max: 0.01}";
  EXPECT_THAT(edge_advice_for(rate, {0.01, 0.009, 0.008, 0.001, 0.0095}),
              HasSubstr("raise its 'max' to 0.1"));
  EXPECT_THAT(edge_advice_for(rate, {1e-4, 1e-3, 2e-3, 3e-3, 4e-3}), HasSubstr("lower its 'min' to 1e-05"));
  const std::vector<double> near_one = {1, 0.9, 0.8, 0.01, 0.001};
  EXPECT_THAT(edge_advice_for("{distribution: log_uniform, min: -9, max: 0}", near_one),
              HasSubstr("raise its 'max' to 2.303"));
  EXPECT_THAT(edge_advice_for("{distribution: inv_log_uniform, min: 0, max: 9}", near_one),
              HasSubstr("lower its 'min' to -2.303"));
  EXPECT_THAT(edge_advice_for("{min: 48, max: 304, step: 32}", {48, 80, 112, 144, 176}),
              HasSubstr("lower its 'min' to 16"));
  EXPECT_THAT(edge_advice_for("[2, 3, 4]", {4, 4, 3, 3, 2}), HasSubstr("add 5 to its values"));
  EXPECT_THAT(edge_advice_for("{min: 0.5, max: 0.9}", {0.9, 0.7, 0.6, 0.5, 0.55}),
              HasSubstr("raise its 'max' to 0.95"));
}

TEST(Edges, AreNotBlamedForOneLuckyPointOrANaturalLimit) {
  EXPECT_EQ(edge_advice_for("[2, 3, 4]", {4, 3, 2, 4, 4, 3}), "");
  EXPECT_EQ(edge_advice_for("{min: 0.0, max: 0.5}", {0, 0, 0, 0.3, 0.4}), "");
  EXPECT_EQ(edge_advice_for("{min: 1, max: 6}", {1, 1, 1, 3, 4}), "");
  EXPECT_EQ(edge_advice_for("[16, 32]", {32, 32, 32, 16, 16}), "");
}

}  // namespace
}  // namespace sweep::test
