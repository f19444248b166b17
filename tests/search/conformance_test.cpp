#include <set>

#include "orchestrator/search/bayes.h"
#include "orchestrator/search/final_losses.h"
#include "orchestrator/search/warping.h"
#include "search/search_driver.h"

namespace sweep::test {
namespace {

using ::testing::UnorderedElementsAreArray;

const std::string kConstrainedSpace = R"(
parameters:
  momentum: {values: [0.9, 0.5], when: {optimizer: [sgd]}}
  optimizer: [adam, sgd, rms]
  nesterov: {values: [true, false], when: {momentum: 0.9}}
  lr: [0.1, 0.1, 0.01]
  batch: [8, 16, 16]
  model: {parameters: {depth: {min: 1, max: 2}}}
zip: [[lr, batch]]
exclude: [{optimizer: rms, batch: 16}, {model.depth: 2, nesterov: true}]
)";

double hashed_loss(const Point& point) {
  return static_cast<double>(stable_hash(Value(point).identity()) % 1000);
}

// The contract of `Sampler`, checked for every method.
class EverySampler : public ::testing::TestWithParam<std::string_view> {
 protected:
  SweepSpec spec(const std::string& rest) const { return spec_with(GetParam(), rest); }
  bool is_grid() const { return GetParam() == "grid"; }
  std::string wide_space() const {
    return is_grid() ? "parameters: {a: {min: 1, max: 9}, b: [x, y, z]}\n"
                     : "parameters: {a: {min: 0.0, max: 1.0}, b: [x, y, z], c: {distribution: log_normal, "
                       "when: {b: x}}}\n";
  }
};

INSTANTIATE_TEST_SUITE_P(All, EverySampler, ::testing::ValuesIn(kMethodNames),
                         [](const auto& each) { return std::string(each.param); });

TEST_P(EverySampler, TriesEachAllowedPointOnceAndThenEnds) {
  SearchDriver grid(hashed_loss);
  grid.run(spec_with("grid", kConstrainedSpace));
  ASSERT_EQ(grid.trials.size(), 23);
  SearchDriver ours(hashed_loss);
  ours.run(spec(kConstrainedSpace));
  EXPECT_THAT(ours.points(), UnorderedElementsAreArray(grid.points()));
  SearchDriver pruned(hashed_loss);
  pruned.run(spec(kConstrainedSpace + "early_terminate: auto"));
  EXPECT_THAT(pruned.points(), UnorderedElementsAreArray(grid.points()));
}

TEST_P(EverySampler, GivesTheSameTrialsWhereverItIsInterrupted) {
  for (const std::string& space :
       {wide_space(), kConstrainedSpace, wide_space() + "early_terminate: auto\n"}) {
    const SweepSpec sweep = spec(space + "run_cap: 16\nseed: 7");
    SearchDriver uninterrupted(hashed_loss);
    uninterrupted.run(sweep);
    SearchDriver resumed(hashed_loss);
    for (const std::size_t count : {3, 8, 1, 1, 99}) resumed.run(sweep, count);
    EXPECT_EQ(resumed.points(), uninterrupted.points());
    SearchDriver other(hashed_loss);
    other.run(spec(space + "run_cap: 4\nseed: 8"));
    EXPECT_EQ(Value(other.trials[3].point).json() == uninterrupted.points()[3] &&
                  other.points()[0] == uninterrupted.points()[0],
              is_grid());
  }
}

TEST_P(EverySampler, BuildsOnAnotherMethodsTrials) {
  SearchDriver driver(hashed_loss);
  driver.run(spec_with("random", kConstrainedSpace + "run_cap: 12"));
  driver.run(spec(kConstrainedSpace + "run_cap: 20"));
  const std::vector<std::string> points = driver.points();
  EXPECT_EQ(points.size(), 20);
  EXPECT_EQ(std::set(points.begin(), points.end()).size(), 20);
}

TEST_P(EverySampler, ContinuesThroughFailuresTiesAndExtremes) {
  for (const std::vector<double>& losses :
       std::vector<std::vector<double>>{{NAN}, {1}, {NAN, 1}, {1e308, -1e308, 0, 1e-320}}) {
    std::size_t calls = 0;
    SearchDriver driver([&](const Point&) { return losses[calls++ % losses.size()]; });
    driver.run(spec(wide_space() + "run_cap: 13"));
    const std::vector<std::string> points = driver.points();
    EXPECT_EQ(std::set(points.begin(), points.end()).size(), 13);
  }
}

TEST_P(EverySampler, NeverRepeatsARunningPoint) {
  const SweepSpec sweep = spec(wide_space());
  Search search(sweep, {});
  std::set<std::int64_t> keys;
  for (int i = 0; i < 16; ++i) {
    const Trial trial = search.next().value();
    EXPECT_TRUE(keys.insert(trial.key).second);
    if (i < 10)
      search.tell(trial, {i % 3 == 0 ? State::kPruned : State::kCompleted, hashed_loss(trial.point), i});
  }
}

TEST_P(EverySampler, RepeatsEachPointWithSeedsOfItsOwn) {
  SearchDriver driver(hashed_loss);
  driver.run(spec(wide_space() + "run_cap: 2"));
  driver.run(spec(wide_space() + "run_cap: 9\nrepeats: 3"), 3);
  driver.run(spec(wide_space() + "run_cap: 9\nrepeats: 3"));
  std::map<std::int64_t, std::set<std::int64_t>> seeds;
  for (const Trial& trial : driver.trials) seeds[trial.key].insert(trial.seed);
  EXPECT_THAT(seeds, ::testing::AllOf(::testing::SizeIs(3),
                                      ::testing::Each(::testing::Pair(::testing::_, ::testing::SizeIs(3)))));
}

TEST_P(EverySampler, FindsTheFewPointsThatAreNotExcluded) {
  std::string rules = "exclude:\n";
  std::string parameters = "parameters:\n  free: [1, 2, 3]\n";
  for (int i = 0; i < 30; ++i) {
    parameters += "  p" + std::to_string(i) + ": [0, 1]\n";
    rules += "- {p" + std::to_string(i) + ": 0}\n";
  }
  SearchDriver driver(hashed_loss);
  driver.run(spec(parameters + rules));
  EXPECT_EQ(driver.trials.size(), 3);
}

class ModelBasedSampler : public EverySampler {};
INSTANTIATE_TEST_SUITE_P(Both, ModelBasedSampler, ::testing::Values("tpe", "bayes"),
                         [](const auto& each) { return std::string(each.param); });

// The list is shuffled, so only a sampler that orders numbers can follow it. A third of the space fails.
TEST_P(ModelBasedSampler, SamplesNearTheBestAndAwayFromFailures) {
  const auto valley = [](const Point& point) {
    const double x = parameter_value(point, "x");
    return x > 0.67 ? NAN : std::pow(x - 0.4, 2) + std::pow(parameter_value(point, "n") / 10 - 0.7, 2);
  };
  SearchDriver driver(valley);
  driver.run(spec("parameters: {x: {min: 0.0, max: 1.0}, n: [3, 9, 0, 7, 2, 5, 8, 1, 6, 4]}\nrun_cap: 30"));
  // This holds in about a tenth of the space.
  const auto is_close = [&](const Trial& trial) { return valley(trial.point) < 0.03; };
  EXPECT_GE(std::count_if(driver.trials.begin() + 15, driver.trials.end(), is_close), 5);
  EXPECT_LT(driver.best, 1e-3);
}

// On the plateau every curve is the same. It is the best that a few points find, and most of the space.
TEST_P(ModelBasedSampler, LeavesAPlateauWhenTrialsArePruned) {
  const auto loss = [](const Point& point) {
    const double x = parameter_value(point, "x");
    return x > 0.5 ? 9.0 : x > 0.1 ? 1.0 : 5.0;
  };
  SearchDriver driver(loss);
  driver.run(spec("parameters: {x: {min: 0.0, max: 1.0}, y: {min: 0.0, max: 1.0}}\nearly_terminate: auto"),
             80);
  const auto is_elsewhere = [&](const Trial& trial) { return loss(trial.point) != 1; };
  EXPECT_GE(std::count_if(driver.trials.begin() + 40, driver.trials.end(), is_elsewhere), 15);
}

TEST(Search, EstimatesWhereAPrunedCurveWouldHaveEnded) {
  using enum Observation::Outcome;
  std::vector<Observation> all = {{{}, kScored, 1, 0, {5, 3, 2}},
                                  {{}, kPruned, 4, 2, {6, 4}},
                                  {{}, kPruned, 9, 1, {9}},
                                  {{}, kPruned, 2, 2, {2, 2}},
                                  {{}, kFailed, 0, 0, {1}}};
  estimate_final_losses(all);
  EXPECT_EQ(all[1].loss, 2);     // it would have gained as much as the completed one
  EXPECT_EQ(all[2].loss, 5);     // likewise, by the median
  EXPECT_EQ(all[3].loss, 1.25);  // it never leads
  EXPECT_EQ(all[2].outcome, kScored);
  EXPECT_EQ(all[4].outcome, kFailed);
}

TEST(Search, RanksAPrunedPointWithNoCurveBelowEveryScoredOne) {
  using enum Observation::Outcome;
  const SweepSpec spec = spec_with("bayes", "parameters: {x: [1, 2]}");
  const SearchHistory history{
      {}, {{{}, kFailed}, {{}, kPruned, -9, 1}, {{}, kScored, 5}, {{}, kPruned, 7, 3}, {{}, kScored, 2}, {}}};
  const UnitCube cube(spec.space);
  const RankedObservations observations(cube, history);
  std::vector<double> losses;
  for (const Observation* each : observations.ranked()) losses.push_back(each->loss);
  EXPECT_THAT(losses, ElementsAre(2, 5, 7, -9, 0));
  const std::vector<double> values = warped_values(observations.ranked());
  EXPECT_EQ(std::ranges::adjacent_find(values, std::greater_equal()), values.end());
}

TEST(Search, ReachesItsTargetOnlyByTheMeanOfAllRepeats) {
  const SweepSpec spec =
      load("program: echo\nmetric: {name: loss, target: 1}\nrepeats: 2\nparameters: {x: [1, 2, 3]}").spec;
  const std::vector<double> losses = {0, 3, 1.5, 0.5, 0, 0};
  std::size_t calls = 0;
  SearchDriver driver([&](const Point&) { return losses.at(calls++); });
  driver.run(spec);
  EXPECT_EQ(calls, 4);
}

TEST(Bayes, ExpectedImprovementIsSmoothFarIntoTheTail) {
  EXPECT_NEAR(log_expected_improvement(0), std::log(0.398942), 1e-5);
  EXPECT_NEAR(log_expected_improvement(-19.999999), log_expected_improvement(-20.000001), 1e-3);
  EXPECT_LT(log_expected_improvement(-1001), log_expected_improvement(-1000));
}

}  // namespace
}  // namespace sweep::test
