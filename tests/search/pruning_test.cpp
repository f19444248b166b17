#include "scheduler/simulation.h"
#include "search/search_driver.h"

namespace sweep::test {
namespace {

using LossCurve = std::vector<double>;

// Runs trials one at a time through a real scheduler.
class Pruning : public ::testing::Test {
 protected:
  void begin(const std::string& rule, const std::string& rest = "metric: loss") {
    spec_ = load("program: echo\nparameters: {x: {min: 1, max: 99}}\nearly_terminate: " + rule + "\n" + rest)
                .spec;
    start();
  }

  void start() {
    simulation_.reset();
    store_.clear();
    simulation_.emplace(spec_, store_);
    simulation_->commit();
  }

  // Returns "completed", or the reason for pruning and the number of reports before it. Each epoch reports
  // `lines` times.
  std::string run(const LossCurve& losses, int lines = 1) {
    const std::int64_t number = simulation_->trial_in(0).number;
    int reports = 0;
    for (std::int64_t epoch = 1; const double loss : losses) {
      for (int line = 1; line <= lines && !simulation_->was_asked_to_stop(0); ++line, ++reports)
        simulation_->scheduler().on_epoch(
            0,
            {.epoch = epoch, .metrics = {{"loss", line == lines ? loss : 99}}, .supersedes = reports == 0});
      ++epoch;
    }
    simulation_->end(0, simulation_->was_asked_to_stop(0) ? Exit{.code = 0, .forced_reason = Reason::kStopped}
                                                          : Exit{.code = 0});
    simulation_->commit();
    const Verdict verdict = store_.at(number).verdicts.back();
    EXPECT_EQ(verdict.objective.has_value(), !verdict.reason);
    return verdict.reason ? std::string(name_of(*verdict.reason)) + " " + std::to_string(reports)
                          : "completed";
  }

  SweepSpec spec_;
  Simulation::Store store_;
  std::optional<Simulation> simulation_;
};

TEST(EarlyStopping, BandsAreThoseOfWandb) {
  const auto bands = [](const std::string& keys) {
    std::vector<std::int64_t> all =
        spec_with("grid", "parameters: {x: 1}\nearly_terminate: {type: hyperband, " + keys + "}")
            .early_stopping->bands;
    all.resize(std::min<std::size_t>(all.size(), 4));
    return all;
  };
  EXPECT_THAT(bands("min_iter: 3"), ElementsAre(3, 9, 27, 81));
  EXPECT_THAT(bands("max_iter: 27, s: 2"), ElementsAre(3, 9));
  EXPECT_THAT(bands("max_iter: 5, s: 9, eta: 2"), ElementsAre(1, 2));
  EXPECT_THAT(bands("min_iter: 2, eta: 1.5"), ElementsAre(2, 3, 4, 6));
  EXPECT_THAT(bands("min_iter: 2, max_iter: 18"), ElementsAre(2, 6));
}

TEST_F(Pruning, HyperbandKeepsTheBestThirdAtEachBand) {
  begin("{type: hyperband, min_iter: 2}");
  EXPECT_EQ(run({9, 5, 4, 4, 4, 3, 3, 3}), "completed");
  EXPECT_EQ(run({9, 6, 1, 1, 1, 1, 1, 1}), "hyperband 2");
  EXPECT_EQ(run({9, 5.5, 5, 5, 5, 5, 1, 1}), "hyperband 6");  // second of three, then second of two
  EXPECT_EQ(run({9, NAN, 1, 1, 1, 1, 1, 1}), "hyperband 2");
  EXPECT_EQ(run({2, 9, 9, 9, 9, 9, 9, 9}), "completed");  // by its best so far
  begin("{type: hyperband, min_iter: 2, strict: true}");
  run({9, 5, 4, 4});
  EXPECT_EQ(run({2, 9, 9, 9}), "hyperband 2");
  begin("hyperband", "metric: {name: loss, goal: maximize}");
  run({5, 5, 5, 5});
  EXPECT_EQ(run({6, 6, 6, 6}), "completed");
  EXPECT_EQ(run({4, 9, 9, 9}), "hyperband 1");
}

TEST_F(Pruning, TheMedianWaitsForEnoughTrials) {
  begin("{type: median, min_trials: 3, min_iter: 2}");
  for (const double loss : {1, 2, 9}) EXPECT_EQ(run(LossCurve(5, loss)), "completed");
  EXPECT_EQ(run({50, 2, 2, 2, 2}), "completed");
  EXPECT_EQ(run(LossCurve(5, 3)), "median 2");
}

TEST_F(Pruning, PatienceNeedsAnImprovementOfMinDelta) {
  begin("{type: patience, patience: 2, min_delta: 0.5}");
  EXPECT_EQ(run({9, 8.7, 8, 7.9, 7, 6, 5}), "completed");
  EXPECT_EQ(run({9, 8, 7.8, 7.6, 1, 1, 1}), "patience 4");
}

LossCurve curve_of(const std::function<double(double)>& loss_at, int epochs = 40) {
  LossCurve curve;
  for (int epoch = 1; epoch <= epochs; ++epoch) curve.push_back(loss_at(epoch));
  return curve;
}

class AutoPruning : public Pruning {
 protected:
  // The latest epoch at which eight such trials were pruned, or 0 if one completed. Some get a second look.
  int latest_pruning(const LossCurve& curve) {
    int latest = 0;
    for (int trial = 0; trial < 8; ++trial) {
      const std::string outcome = run(curve);
      if (outcome == "completed") return 0;
      latest = std::max(latest, std::stoi(outcome.substr(outcome.find(' '))));
    }
    return latest;
  }
};

TEST_F(AutoPruning, StopsWhatCannotCatchUpAndTiesOnAPlateau) {
  begin("auto");
  EXPECT_EQ(run(LossCurve(40, 3)), "completed");
  EXPECT_EQ(latest_pruning(LossCurve(40, 3)), 2);
  const auto good = [](double epoch) { return 1 + 1 / epoch; };
  EXPECT_EQ(run(curve_of(good)), "completed");
  EXPECT_EQ(run(curve_of([&](double epoch) { return good(epoch) - 0.01; })), "completed");
  EXPECT_EQ(run(curve_of([&](double epoch) { return std::max(good(epoch), 1.3); })), "auto 6");
  EXPECT_EQ(run(curve_of([&](double epoch) { return epoch < 5 ? good(epoch) - 0.1 : NAN; })), "auto 8");
}

TEST_F(AutoPruning, ANanThatPassesStopsNoGoodTrial) {
  begin("auto");
  for (const double floor : {5, 4, 3})
    EXPECT_EQ(
        run(curve_of([&](double epoch) { return epoch == 1 || epoch == floor ? NAN : floor + 1 / epoch; })),
        "completed");
}

TEST_F(AutoPruning, AShortTrialIsNoMeasureOfLongerOnes) {
  const auto steady = [](double epoch) { return 1 - epoch / 101; };
  begin("auto");
  run({0.6, 0.55, 0.53});
  EXPECT_EQ(run(curve_of(steady, 100)), "completed");

  spec_ = load("program: echo\nmetric: loss\nearly_terminate: auto\nparameters: {epochs: [40, 100]}").spec;
  start();
  run(LossCurve(40, 0.5));
  EXPECT_EQ(run(curve_of(steady, 100)), "completed");
}

TEST_F(AutoPruning, FindsASlowStarterAndThenSparesItsKind) {
  const auto slow = [](double epoch) { return 0.5 + 4 * std::exp(-epoch / 8); };
  begin("auto");
  for (int trial = 1; trial <= 3; ++trial) run(curve_of([&](double epoch) { return 1 + trial / epoch / 3; }));
  EXPECT_EQ(latest_pruning(curve_of(slow)), 0);
  for (int trial = 1; trial < 5; ++trial)
    EXPECT_EQ(run(curve_of([&](double epoch) { return slow(epoch) - 0.01 * trial; })), "completed");
}

// Such trials may differ only in what happens when the learning rate drops.
TEST_F(AutoPruning, SparesAStalledTrialThatMatchesALeader) {
  begin("auto", "metric: {name: loss, goal: maximize}");
  for (const double end : {5, 6, 7})
    EXPECT_EQ(run(curve_of([&](double epoch) { return epoch < 35 ? std::min(epoch, 3.0) : end; })),
              "completed");
}

TEST_F(AutoPruning, FirstChecksALongTrialLater) {
  begin("auto");
  run(curve_of([](double epoch) { return 1 / epoch; }, 400));
  EXPECT_EQ(latest_pruning(LossCurve(400, 3)), 16);
  begin("{type: auto, min_iter: 5}");
  run(curve_of([](double epoch) { return 1 / epoch; }));
  EXPECT_EQ(latest_pruning(LossCurve(40, 3)), 6);
  EXPECT_THAT(error_of([&] { begin("{type: auto, unit: step}"); }), HasSubstr("write 'unit: report'"));
}

TEST_F(Pruning, AnEpochIsCheckedOnlyOnceItIsOver) {
  begin("hyperband");
  run({5, 5, 5, 5}, 2);
  EXPECT_EQ(run({4, 4, 4, 4}, 2), "completed");
  EXPECT_EQ(run({8, 8, 8, 8}, 2), "hyperband 3");
}

TEST_F(Pruning, ALastEpochIsNotChecked) {
  begin("{type: hyperband, min_iter: 3}");
  run({1, 1, 1});
  EXPECT_EQ(run({9, 9, 9}), "completed");
  EXPECT_EQ(run({10, 10, 10, 10, 10}), "hyperband 4");
}

TEST_F(Pruning, RepeatsArePrunedOnlyIfTheFirstTrialWas) {
  begin("hyperband", "metric: loss\nrepeats: 2");
  EXPECT_EQ(run(LossCurve(4, 5)), "completed");
  EXPECT_EQ(run(LossCurve(4, 6)), "completed");
  EXPECT_EQ(run(LossCurve(4, 5.5)), "hyperband 1");
  EXPECT_EQ(run(LossCurve(4, 1)), "hyperband 1");
}

TEST_F(Pruning, AFailedAttemptDoesNotCompeteWithItsRetry) {
  begin("hyperband", "metric: loss\nretries: 1");
  for (const int epoch : {1, 2}) simulation_->report(0, epoch, 1);
  simulation_->end(0, {.code = 1});
  simulation_->commit();
  EXPECT_EQ(run({5, 5, 5, 5}), "completed");
}

// With a scan of the curve at each report, this would run into the time limit.
TEST(PruningTracker, DoesConstantWorkForEachReport) {
  for (const std::string rule : {"{type: patience, patience: 3}", "hyperband", "median", "auto"}) {
    const SweepSpec spec =
        load("program: echo\nmetric: loss\nparameters: {x: 1}\nearly_terminate: " + rule).spec;
    PruningTracker tracker(spec, {});
    Trial trial;
    EpochReport report{.metrics = {{"loss", 0}}};
    for (; report.epoch <= 500'000; ++report.epoch) {
      --report.metrics[0].value;
      ASSERT_FALSE(tracker.before_report(trial, report));
      apply_report(trial, report, spec.objective);
    }
  }
}

}  // namespace
}  // namespace sweep::test
