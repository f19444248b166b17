#include <set>

#include "orchestrator/search/bayes.h"
#include "orchestrator/search/final_losses.h"
#include "orchestrator/search/ranked_observations.h"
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

const std::string kTwoGoals = "metric: [loss, cost]\nconstraints: cost < 70\n";
const std::string kFourGoals = "metric: [loss, cost, b, c]\n";
const std::string kUnitSquare = "parameters: {x: {min: 0.0, max: 1.0}, y: {min: 0.0, max: 1.0}}\n";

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
  SearchDriver steered(hashed_loss);
  steered.run(spec(kConstrainedSpace + kTwoGoals + "start_with: [{nesterov: true}, {optimizer: rms}]"));
  EXPECT_THAT(steered.points(), UnorderedElementsAreArray(grid.points()));
}

TEST_P(EverySampler, RunsStartPointsFirstAndNoneThatSqlExcludes) {
  SearchDriver driver(hashed_loss);
  driver.run(spec(wide_space() +
                  "run_cap: 16\nstart_with: [{a: 1, b: z}, {b: w}]\nexclude: [\"b = 'y' OR a < 0.8\"]"));
  ASSERT_EQ(driver.trials.size(), 16);
  EXPECT_EQ(parameter_value(driver.trials[0].point, "a"), 1);
  EXPECT_EQ(field(driver.trials[1].point, "b").argument(), "w");
  for (const Trial& trial : driver.trials) {
    EXPECT_GE(parameter_value(trial.point, "a"), 0.8);
    EXPECT_NE(field(trial.point, "b").argument(), "y");
  }
}

TEST_P(EverySampler, RunsAnAddedPointNextAndOnceEvenIfItWasJustChosen) {
  const SweepSpec sweep = spec(wide_space() + "run_cap: 2");
  const Trial first = Search(sweep, {}).next().value();
  Search search(sweep, {});
  if (search.needs_sampling_job()) search.make_sampling_job()();
  search.add({first.point, sweep.space.locate(first.point), first.key});
  std::vector<std::int64_t> keys;
  while (const auto trial = search.next()) keys.push_back(trial->key);
  EXPECT_THAT(keys, ElementsAre(first.key, ::testing::Ne(first.key), ::testing::Ne(first.key)));
}

TEST_P(EverySampler, GivesTheSameTrialsWhereverItIsInterrupted) {
  for (const std::string& space :
       {wide_space(), kConstrainedSpace, wide_space() + "early_terminate: auto\n",
        wide_space() + kTwoGoals + "early_terminate: auto\n", wide_space() + kFourGoals,
        wide_space() + "constraints: cost < 30\nstart_with: [{a: 20, b: y}]\n"}) {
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
    for (const std::string& goals : {std::string(), kTwoGoals, std::string("constraints: cost < 0\n")}) {
      std::size_t calls = 0;
      SearchDriver driver([&](const Point&) { return losses[calls++ % losses.size()]; });
      driver.run(spec(wide_space() + goals + "run_cap: 13"));
      const std::vector<std::string> points = driver.points();
      EXPECT_EQ(std::set(points.begin(), points.end()).size(), 13);
    }
  }
}

TEST_P(EverySampler, NeverRepeatsARunningPoint) {
  for (const SweepSpec& sweep : {spec(wide_space()), spec(wide_space() + kTwoGoals)}) {
    Search search(sweep, {});
    std::set<std::int64_t> keys;
    for (int i = 0; i < 16; ++i) {
      const Trial trial = search.next().value();
      EXPECT_TRUE(keys.insert(trial.key).second);
      TrialResult result{i % 3 == 0 ? State::kPruned : State::kCompleted, hashed_loss(trial.point), i};
      if (sweep.needs_assessment() && result.has_final_value())
        result.add({{result.objective, 1.0 * i}, {i - 6.0}});
      if (i < 10) search.tell(trial, result);
    }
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

// The front is where y is 0.3.
TEST_P(ModelBasedSampler, SpreadsAlongTheFront) {
  const auto gap = [](const Point& point) { return std::abs(parameter_value(point, "y") - 0.3); };
  SearchDriver driver(
      [&](const Point& point) { return 1 - std::sqrt(parameter_value(point, "x")) + gap(point); });
  driver.cost = [&](const Point& point) { return parameter_value(point, "x") + gap(point); };
  driver.run(spec(kUnitSquare + "metric: [loss, cost]\nrun_cap: 50"));
  std::vector<double> near_front;
  for (const Trial& trial : std::span(driver.trials).subspan(10)) {
    if (gap(trial.point) < 0.1) near_front.push_back(parameter_value(trial.point, "x"));
  }
  ASSERT_GE(near_front.size(), 18);  // chance would give 8
  EXPECT_GT(std::ranges::max(near_front) - std::ranges::min(near_front), 0.5);
}

// The loss is lowest where the cost is highest, and an eighth of the space is feasible.
TEST_P(ModelBasedSampler, FindsTheBestPointThatMeetsAConstraint) {
  const auto loss = [](const Point& point) {
    return -std::sqrt(parameter_value(point, "x")) - std::sqrt(parameter_value(point, "y"));
  };
  SearchDriver driver(loss);
  driver.cost = [](const Point& point) { return parameter_value(point, "x") + parameter_value(point, "y"); };
  driver.run(spec(kUnitSquare + "constraints: cost <= 0.5\nrun_cap: 40"));
  const auto is_good = [&](const Trial& trial) {
    return driver.cost(trial.point) <= 0.5 && loss(trial.point) < -0.85;
  };
  EXPECT_GE(std::count_if(driver.trials.begin() + 10, driver.trials.end(), is_good),
            7);  // chance would give 1
}

// As with a batch that runs out of memory: half of the space fails, and the best point lies at its edge.
TEST_P(ModelBasedSampler, ApproachesTheEdgeOfFailuresMostlyFromTheSafeSide) {
  SearchDriver driver([](const Point& point) {
    const double x = parameter_value(point, "x");
    return x > 0.5 ? NAN : 0.5 - x + std::pow(parameter_value(point, "y") - 0.6, 2);
  });
  driver.run(spec(kUnitSquare + "run_cap: 40"));
  const auto fails = [](const Trial& trial) { return parameter_value(trial.point, "x") > 0.5; };
  EXPECT_LE(std::count_if(driver.trials.begin() + 10, driver.trials.end(), fails), 12);
  EXPECT_LT(driver.best, 0.05);
}

TEST_P(ModelBasedSampler, StartsFromGoodHintsAndRecoversFromBadOnes) {
  const auto loss = [](const Point& point) {
    return std::hypot(parameter_value(point, "x") - 0.8, parameter_value(point, "y") - 0.2);
  };
  for (const bool are_good : {true, false}) {
    std::vector<Hint> hints;
    for (int i = 0; i < 36; ++i) {
      const auto [row, column] = std::div(i, 6);
      const Point point = {{"x", row / 5.0}, {"y", column / 5.0}, {"gone", 1}};
      hints.push_back({point, are_good ? 0.01 + loss(point) / 1.2 : 0.99 - loss(point) / 1.2});
    }
    SearchDriver driver(loss);
    driver.learn_from(hints);
    driver.run(spec(kUnitSquare + "run_cap: 30"));
    EXPECT_EQ(loss(driver.trials.front().point) < 0.01, are_good);
    EXPECT_LT(driver.best, 0.1);
  }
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
}

TEST(Search, TakesAPointBesideTwoIdenticalLeadersForAThird) {
  using enum Observation::Outcome;
  const SweepSpec spec = spec_with("bayes", "parameters: {x: {min: 0.0, max: 1.0}}");
  const SearchHistory history{
      {}, {{{0.1}, kScored, 1, 0, {3, 1}}, {{0.2}, kScored, 1, 0, {3, 1}}, {{0.8}, kScored, 1, 0, {2, 1}}}};
  const UnitCube cube(spec.space);
  const RankedObservations observations(cube, history);
  EXPECT_TRUE(observations.is_beside_tied_leader({0.3}));
  EXPECT_FALSE(observations.is_beside_tied_leader({0.7}));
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
