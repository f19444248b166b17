#include <set>

#include "orchestrator/search/bayes.h"
#include "orchestrator/search/warping.h"
#include "search/trying.h"

namespace sweep::test {
namespace {

using ::testing::UnorderedElementsAreArray;

const std::string kTangled = R"(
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

double bumpy(const Point& point) {
  return static_cast<double>(stable_hash(Value(point).identity()) % 1000);
}

// What every method must do.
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
  Trying grid(bumpy);
  grid.run(spec_with("grid", kTangled));
  ASSERT_EQ(grid.trials.size(), 23);
  Trying ours(bumpy);
  ours.run(spec(kTangled));
  EXPECT_THAT(ours.points(), UnorderedElementsAreArray(grid.points()));
}

TEST_P(EverySampler, GivesTheSameTrialsWhereverItIsInterrupted) {
  for (const std::string& space : {wide_space(), kTangled}) {
    const SweepSpec sweep = spec(space + "run_cap: 16\nseed: 7");
    Trying whole(bumpy);
    whole.run(sweep);
    Trying pieces(bumpy);
    for (const std::size_t count : {3, 8, 1, 1, 99}) pieces.run(sweep, count);
    EXPECT_EQ(pieces.points(), whole.points());
    Trying other(bumpy);
    other.run(spec(space + "run_cap: 4\nseed: 8"));
    EXPECT_EQ(
        Value(other.trials[3].point).json() == whole.points()[3] && other.points()[0] == whole.points()[0],
        is_grid());
  }
}

TEST_P(EverySampler, BuildsOnAnotherMethodsTrials) {
  Trying trying(bumpy);
  trying.run(spec_with("random", kTangled + "run_cap: 12"));
  trying.run(spec(kTangled + "run_cap: 20"));
  const std::vector<std::string> points = trying.points();
  EXPECT_EQ(points.size(), 20);
  EXPECT_EQ(std::set(points.begin(), points.end()).size(), 20);
}

TEST_P(EverySampler, GoesOnThroughFailuresTiesAndExtremes) {
  for (const std::vector<double>& losses :
       std::vector<std::vector<double>>{{NAN}, {1}, {NAN, 1}, {1e308, -1e308, 0, 1e-320}}) {
    std::size_t calls = 0;
    Trying trying([&](const Point&) { return losses[calls++ % losses.size()]; });
    trying.run(spec(wide_space() + "run_cap: 13"));
    const std::vector<std::string> points = trying.points();
    EXPECT_EQ(std::set(points.begin(), points.end()).size(), 13);
  }
}

TEST_P(EverySampler, KeepsRunningTrialsApart) {
  const SweepSpec sweep = spec(wide_space());
  Search search(sweep, {});
  std::set<std::int64_t> keys;
  for (int i = 0; i < 16; ++i) {
    const Trial trial = search.next().value();
    EXPECT_TRUE(keys.insert(trial.key).second);
    if (i < 10) search.tell(trial, {i % 3 == 0 ? State::kPruned : State::kCompleted, bumpy(trial.point), i});
  }
}

TEST_P(EverySampler, RepeatsEachPointWithSeedsOfItsOwn) {
  Trying trying(bumpy);
  trying.run(spec(wide_space() + "run_cap: 2"));
  trying.run(spec(wide_space() + "run_cap: 9\nrepeats: 3"), 3);
  trying.run(spec(wide_space() + "run_cap: 9\nrepeats: 3"));
  std::map<std::int64_t, std::set<std::int64_t>> seeds;
  for (const Trial& trial : trying.trials) seeds[trial.key].insert(trial.seed);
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
  Trying trying(bumpy);
  trying.run(spec(parameters + rules));
  EXPECT_EQ(trying.trials.size(), 3);
}

class LearningSampler : public EverySampler {};
INSTANTIATE_TEST_SUITE_P(Both, LearningSampler, ::testing::Values("tpe", "bayes"),
                         [](const auto& each) { return std::string(each.param); });

// The list is shuffled, so only a sampler that orders numbers can follow it. A third of the space fails.
TEST_P(LearningSampler, GathersNearTheBestAndAwayFromFailures) {
  const auto valley = [](const Point& point) {
    const double x = read_kernel_number(point, "x");
    return x > 0.67 ? NAN : std::pow(x - 0.4, 2) + std::pow(read_kernel_number(point, "n") / 10 - 0.7, 2);
  };
  Trying trying(valley);
  trying.run(spec("parameters: {x: {min: 0.0, max: 1.0}, n: [3, 9, 0, 7, 2, 5, 8, 1, 6, 4]}\nrun_cap: 30"));
  const auto is_close = [&](const Trial& trial) {
    return valley(trial.point) < 0.03;
  };  // a tenth of the space
  EXPECT_GE(std::count_if(trying.trials.begin() + 15, trying.trials.end(), is_close), 5);
  EXPECT_LT(trying.best, 1e-3);
}

TEST(Search, RanksAPrunedPointBelowEveryScoredOne) {
  using enum Observation::Outcome;
  const SweepSpec spec = spec_with("bayes", "parameters: {x: [1, 2]}");
  const SearchHistory evidence{
      {}, {{{}, kFailed}, {{}, kPruned, -9, 1}, {{}, kScored, 5}, {{}, kPruned, 7, 3}, {{}, kScored, 2}, {}}};
  const Cube cube(spec.space);
  const RankedObservations lessons(cube, evidence);
  std::vector<double> losses;
  for (const Observation* each : lessons.ranked()) losses.push_back(each->loss);
  EXPECT_THAT(losses, ElementsAre(2, 5, 7, -9, 0));
  const std::vector<double> values = warped_values(lessons.ranked());
  EXPECT_EQ(std::ranges::adjacent_find(values, std::greater_equal()), values.end());
}

TEST(Search, ReachesItsTargetOnlyByTheMeanOfAllRepeats) {
  const SweepSpec spec =
      load("program: echo\nmetric: {name: loss, target: 1}\nrepeats: 2\nparameters: {x: [1, 2, 3]}").spec;
  const std::vector<double> losses = {0, 3, 1.5, 0.5, 0, 0};
  std::size_t calls = 0;
  Trying trying([&](const Point&) { return losses.at(calls++); });
  trying.run(spec);
  EXPECT_EQ(calls, 4);
}

TEST(Bayes, ExpectedGainIsSmoothFarIntoTheTail) {
  EXPECT_NEAR(log_expected_gain(0), std::log(0.398942), 1e-5);
  EXPECT_NEAR(log_expected_gain(-19.999999), log_expected_gain(-20.000001), 1e-3);
  EXPECT_LT(log_expected_gain(-1001), log_expected_gain(-1000));
}

}  // namespace
}  // namespace sweep::test
