#include <set>

#include "search/search_driver.h"

namespace sweep::test {
namespace {

constexpr int kDraws = 2000;

// Points never repeat, so a second, continuous parameter is added to let the first one's values repeat.
std::vector<Value> draws_of(const std::string& definition, std::string_view method = "random",
                            int count = kDraws) {
  const SweepSpec spec =
      spec_with(method, "parameters: {x: " + definition + ", other: {min: 0.0, max: 1.0}}");
  Search search(spec, {});
  std::vector<Value> values(static_cast<std::size_t>(count));
  for (Value& value : values) value = field(search.next()->point, "x");
  return values;
}

double phi(double z) {
  return 0.5 + std::erf(z / std::sqrt(2)) / 2;
}

// The Kolmogorov-Smirnov test, against each CDF as W&B's documentation defines it.
TEST(Distributions, DrawAsTheirDefinitionsSay) {
  using Cdf = std::function<double(double)>;
  const auto log_between = [](double low, double high) -> Cdf {
    return [=](double x) { return std::log(x / low) / std::log(high / low); };
  };
  const auto rounded = [](double q, const Cdf& cdf) -> Cdf {
    return [=](double x) { return cdf(x + q / 2); };
  };
  const Cdf beta_2_3 = [](double x) { return x >= 1 ? 1 : x * x * (6 - 8 * x + 3 * x * x); };
  const std::vector<std::pair<std::string, Cdf>> cases = {
      {"{min: -1, max: 3.0}", [](double x) { return (x + 1) / 4; }},
      {"{min: 2, max: 5}", [](double x) { return (x - 1) / 4; }},
      {"{distribution: uniform, min: 2, max: 5}", [](double x) { return (x - 2) / 3; }},
      {"{distribution: q_uniform, min: 16, max: 64, q: 16}",
       rounded(16, [](double x) { return (x - 16) / 48; })},
      {"{distribution: log_uniform, min: -9, max: -2}", log_between(std::exp(-9), std::exp(-2))},
      {"{distribution: log_uniform_values, min: 1e-5, max: 0.1}", log_between(1e-5, 0.1)},
      {"{distribution: inv_log_uniform, min: 2, max: 9}", log_between(std::exp(-9), std::exp(-2))},
      {"{distribution: inv_log_uniform_values, min: 0.01, max: 5}", log_between(0.01, 5)},
      {"{distribution: q_log_uniform, min: 2, max: 6, q: 4}",
       rounded(4, log_between(std::exp(2), std::exp(6)))},
      {"{distribution: q_log_uniform_values, min: 8, max: 256, q: 8}", rounded(8, log_between(8, 256))},
      {"{distribution: normal}", phi},
      {"{distribution: q_normal, mu: 3, sigma: 2, q: 0.5}",
       rounded(0.5, [](double x) { return phi((x - 3) / 2); })},
      {"{distribution: log_normal, mu: -4, sigma: 0.5}",
       [](double x) { return phi((std::log(x) + 4) / 0.5); }},
      {"{distribution: q_log_normal, mu: 3}", rounded(1, [](double x) { return phi(std::log(x) - 3); })},
      {"{distribution: beta, a: 2, b: 3}", beta_2_3},
      {"{distribution: q_beta, a: 2, b: 3, q: 0.1}", rounded(0.1, beta_2_3)},
      {"{values: [3, 9, 1, 2], probabilities: [0.2, 0, 0.7, 0.1]}",
       [](double x) { return x < 2   ? 0.7
                             : x < 3 ? 0.8
                                     : 1; }},
  };
  for (const auto& [definition, cdf] : cases) {
    std::map<double, int> counts;
    for (const Value& value : draws_of(definition)) ++counts[value.real()];
    double so_far = 0;
    double largest_gap = 0;
    for (const auto& [value, count] : counts)
      largest_gap = std::max(largest_gap, std::abs((so_far += count) / kDraws - std::min(cdf(value), 1.0)));
    EXPECT_LT(largest_gap, 1.95 / std::sqrt(kDraws)) << definition;  // p = 0.001
  }
}

TEST(Distributions, GiveValuesWithFewDigits) {
  const auto texts = [](const std::string& definition) {
    std::set<std::string> all;
    for (const Value& value : draws_of(definition, "sobol", 64)) all.insert(value.argument());
    return all;
  };
  EXPECT_THAT(texts("{distribution: q_uniform, min: 0.1, max: 0.3, q: 0.1}"),
              ElementsAre("0.1", "0.2", "0.3"));
  EXPECT_THAT(texts("{distribution: q_uniform, min: 16, max: 48, q: 16}"), ElementsAre("16", "32", "48"));
  EXPECT_THAT(texts("{values: [a, never, b], probabilities: [0.5, 0, 0.5]}"), ElementsAre("a", "b"));
  EXPECT_THAT(texts("{min: 0.1, max: 0.9}"), ::testing::Each(::testing::SizeIs(::testing::Le(9))));
  EXPECT_EQ(texts("{min: 0.9999990, max: 0.9999991}").size(), 64);
}

TEST(Distributions, AWidenedRangeGetsNewDraws) {
  EXPECT_GT(std::abs(draws_of("{min: 0.0, max: 1.0}", "random", 1)[0].real() -
                     draws_of("{min: 0.0, max: 1.0001}", "random", 1)[0].real()),
            0.001);
}

TEST(Sobol, FillsEveryCellOnceWhereRandomDoesNot) {
  for (const auto& [method, is_even] : {std::pair("sobol", true), {"random", false}}) {
    SearchDriver driver([](const Point&) { return 0; });
    driver.run(
        spec_with(method, "run_cap: 64\nparameters: {x: {min: 0.0, max: 8.0}, y: {min: 0.0, max: 8.0}}"));
    std::set<std::pair<int, int>> cells;
    for (const Trial& trial : driver.trials)
      cells.emplace(parameter_value(trial.point, "x"), parameter_value(trial.point, "y"));
    EXPECT_EQ(cells.size() == 64, is_even);
  }
}

}  // namespace
}  // namespace sweep::test
