#include "support/project.h"

namespace sweep::test {
namespace {

using Steering = Project;

TEST_F(Steering, StartPointsRunFirstAndOnceEvenOutsideTheGrid) {
  write_sweep("metric: loss\nstart_with: [{x: 3}, {x: 0.5}]\nparameters: {x: [1, 2, 3]}", "report 1 $x");
  EXPECT_THAT(sh("sweep run s.yaml --set run_cap=3").err, HasSubstr("x=0.5 is outside the space"));
  output_of("sweep run s.yaml; sweep run s.yaml --set 'parameters.x=[1, 2, 3, 4]'");
  EXPECT_THAT(folder_.lines("started"), ElementsAre("3", "0.5", "1", "2", "4"));
  EXPECT_THAT(output_of("sweep status"), HasSubstr("best     trial 1"));
  output_of("sweep resume --set start_with=");
  EXPECT_EQ(sql("SELECT trial FROM trials WHERE NOT current"), "1");
}

TEST_F(Steering, APointAddedDuringTheLastTrialRunsOnTopOfTheCap) {
  write_sweep("metric: loss\nmethod: tpe\nrun_cap: 1\nparameters: {x: {min: 1, max: 99}, y: [a, b]}",
              "await go; report 1 $x");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_file("started"));
  EXPECT_THAT(sh("sweep add x=200 y=b && touch go").err, HasSubstr("starts when a slot is free"));
  EXPECT_EQ(run.wait().status, 0);
  EXPECT_EQ(sql("SELECT params, state, current FROM trials WHERE trial = 1"),
            R"({"x": 200, "y": "b"}|completed|1)");
  EXPECT_THAT(output_of("sweep status"), HasSubstr("2: 2 completed"));
}

TEST_F(Steering, AFreeSlotTakesAnAddedPointAtOnceAndAKillLosesNone) {
  write_sweep("jobs: 2\nparameters: {x: [1]}", "await go");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_file("started"));
  output_of("sweep add x=7; sweep add x=8");
  ASSERT_TRUE(wait_for_sql("SELECT count(*) FROM trials", "2"));
  run.signal(SIGKILL);
  run.wait();
  output_of("touch go; sweep resume");
  EXPECT_EQ(sql("SELECT group_concat(params ->> 'x') FROM trials WHERE state = 'completed'"), "1,7,8");
}

TEST_F(Steering, AddingToAFinishedSweepFillsInFromTheBestAndRepeatsNothing) {
  write_sweep("metric: {name: loss, target: 1}\nrepeats: 2\nparameters: {x: [2, 1, 0], y: [5], epochs: 3}",
              "report 1 $x");
  output_of("sweep run s.yaml");
  EXPECT_THAT(sh("sweep add x=2").err, HasSubstr("is trial 0"));
  EXPECT_THAT(sh("sweep add y=6").err, HasSubstr("Queued x=1 y=6, filled in from trial 2"));
  EXPECT_THAT(sh("sweep add y=6").err, HasSubstr("Already queued"));
  EXPECT_THAT(output_of("sweep status"), HasSubstr("4 completed, 2 pending"));
  output_of("sweep resume; sweep resume");
  EXPECT_THAT(folder_.lines("started"), ElementsAre("2", "2", "1", "1", "1", "1"));
  // Its result must not be ranked against trials that ran longer.
  output_of("sweep add y=7");
  EXPECT_THAT(sh("sweep resume --set parameters.epochs=9").err, HasSubstr("y=7 no longer fits"));
  EXPECT_EQ(sql("SELECT DISTINCT params ->> 'epochs' FROM trials WHERE current"), "9");
}

TEST_F(Steering, AddRefusesWhatCannotBeMeant) {
  write_sweep("exclude: ['x > 50']\nparameters: {x: [1], optimizer: [adam, sgd]}", "true");
  output_of("sweep run s.yaml");
  for (const auto& [words, message] :
       std::vector<std::pair<std::string, std::string>>{{"", "give the point's values"},
                                                        {"x", "NAME=VALUE"},
                                                        {"z=1", "no parameter 'z'"},
                                                        {"x=big", "takes one number"},
                                                        {"x=2 x=3", "twice"},
                                                        {"optimizer=adma", "did you mean 'adam'"},
                                                        {"x=60", "rules out"}}) {
    const Result add = sh("sweep add " + words);
    EXPECT_EQ(add.status, 2) << words;
    EXPECT_THAT(add.err, HasSubstr(message));
  }
}

TEST_F(Steering, AnEarlierSweepsBestPointRunsFirstAndIsNoResult) {
  write_sweep("metric: loss\nmethod: sobol\nrun_cap: 8\nparameters: {x: {min: 1, max: 999}}", "report 1 $x");
  output_of("sweep run s.yaml --sweep first");
  const std::string learning = "sweep run s.yaml --set method=bayes --set run_cap=1 --set learn_from=";
  EXPECT_THAT(sh(learning + "frist").err, HasSubstr("did you mean 'first'"));
  output_of(learning + "first");
  EXPECT_EQ(sql("SELECT objective FROM trials WHERE sweep = 's'"),
            sql("SELECT min(objective) FROM trials WHERE sweep = 'first'"));
  const Result later = sh("sweep delete --sweep first; sweep resume --set run_cap=2");
  EXPECT_EQ(later.status, 0);
  EXPECT_THAT(later.err, HasSubstr("it is gone"));
}

TEST_F(Steering, TheTimeBudgetInterruptsAndCountsOverAllRuns) {
  write_sweep("time_budget: 0.3s\nparameters: {x: [1, 2]}", "await go");
  const Result run = sh("sweep run s.yaml");
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, HasSubstr("sweep resume --set time_budget=0.6s"));
  output_of("touch go; sweep resume");
  EXPECT_EQ(sql("SELECT state, attempts FROM trials"), "interrupted|1");
  output_of("sweep resume --set time_budget=1h");
  EXPECT_EQ(sql("SELECT group_concat(state) FROM trials"), "completed,completed");
}

TEST_F(Steering, AKilledRunCountsAgainstTheBudget) {
  write_sweep("time_budget: 60s\nparameters: {x: [1]}", "await never");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_sql("SELECT seconds > 0.2 FROM run_record", "1"));
  run.signal(SIGKILL);
  run.wait();
  EXPECT_THAT(sh("sweep resume --set time_budget=0.2s").err, HasSubstr("is used up"));
  EXPECT_EQ(sql("SELECT attempts FROM trials"), "1");
}

TEST_F(Steering, SaysWhatToWidenUntilTheBestLiesInside) {
  write_sweep("metric: loss\nparameters: {x: [4, 8, 16, 32], y: [a, b]}",
              "report 1 $(((x - 64) * (x - 64)))");
  EXPECT_THAT(sh("sweep run s.yaml").err,
              HasSubstr("upper edge of 'x' (32). To widen it, add 64 to its values"));
  EXPECT_EQ(field(json_of("sweep status").fields(), "advice").items().size(), 1);
  EXPECT_THAT(sh("sweep run s.yaml --set 'parameters.x=[4, 8, 16, 32, 64, 128]'").err,
              Not(HasSubstr("edge")));
}

}  // namespace
}  // namespace sweep::test
