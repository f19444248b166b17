#include "support/project.h"

namespace sweep::test {
namespace {

class Searching : public Project {
 protected:
  // The script must touch `hanging` and wait, at some trial, if the file `hang` exists.
  void run_again_with_a_kill() {
    output_of("sweep delete --sweep s; touch hang");
    Job& run = start("sweep run s.yaml");
    ASSERT_TRUE(wait_for_file("hanging"));
    run.signal(SIGKILL);
    run.wait();
    output_of("sweep resume");
  }
};

const std::string kAllTrialsQuery = "SELECT group_concat(params || state || epochs, ' ') FROM trials";

// A script whose loss falls for six epochs, towards a floor that is lowest at x = 0.3.
const std::string kQuadraticLoss = R"sh(
  awk -v x=$x 'BEGIN { for (n = 1; n <= 6; n++) printf "@sweep {\"epoch\": %d, \"loss\": %.9f}\n", n, (x - 0.3) ^ 2 + 1 / n }'
)sh";

TEST_F(Searching, WithOneJobAKillAndResumeGivesTheSameTrialsAndPruning) {
  write_sweep(
      "method: bayes\nmetric: loss\nrun_cap: 15\nearly_terminate: hyperband\nparameters: {x: {min: 0.0, max: "
      "1.0}}",
      "[ -e hang ] && [ $SWEEP_TRIAL-$SWEEP_ATTEMPT = 12-1 ] && touch hanging && await never\n" +
          kQuadraticLoss);
  output_of("sweep run s.yaml");
  const std::string uninterrupted = sql(kAllTrialsQuery);
  EXPECT_THAT(uninterrupted, HasSubstr("pruned1"));
  ASSERT_NO_FATAL_FAILURE(run_again_with_a_kill());
  EXPECT_EQ(sql(kAllTrialsQuery), uninterrupted);
}

TEST_F(Searching, AutoPrunesByStepsAndDecidesAlikeAfterAKill) {
  write_sweep(
      "method: tpe\nmetric: val_loss\nrun_cap: 16\nearly_terminate: auto\nparameters: {x: {min: 1, max: 99}}",
      R"sh([ -e hang ] && [ $SWEEP_TRIAL-$SWEEP_ATTEMPT = 12-1 ] && touch hanging && await never
                   for n in 1 2 3 4 5 6; do
                     echo "@sweep {\"step\": ${n}00, \"val_loss\": $((x + 12 / n))}"
                   done)sh");
  const std::string query =
      "SELECT params, reason, max(step) FROM trials JOIN steps USING (trial) GROUP BY trial";
  output_of("sweep run s.yaml");
  const std::string uninterrupted = sql(query);
  EXPECT_THAT(uninterrupted, ::testing::AllOf(HasSubstr("|auto|100"), HasSubstr("||600")));
  ASSERT_NO_FATAL_FAILURE(run_again_with_a_kill());
  EXPECT_EQ(sql(query), uninterrupted);
}

TEST_F(Searching, AnotherMethodOrAHigherCapBuildsOnWhatIsStored) {
  write_sweep("metric: loss\nparameters: {x: [0.1, 0.5, 2]}", kQuadraticLoss);
  output_of("sweep run s.yaml");
  const std::string sampled =
      "sweep run s.yaml --set 'parameters.x={min: 0.0, max: 1.0}' --set method=tpe -j 2 ";
  output_of(sampled + "--set run_cap=5 && " + sampled + "--set run_cap=14");
  EXPECT_EQ(folder_.lines("started").size(), 3 + 12);
  EXPECT_EQ(sql("SELECT method, sum(current), count(DISTINCT params) FROM trials, sweeps"), "tpe|14|15");
  EXPECT_THAT(output_of("sweep status"), HasSubstr("14: 14 completed"));
}

TEST_F(Searching, AScriptThatPrintsPlainTextIsPrunedAndKeepsItsEpochs) {
  write_sweep(
      "metric: {name: val_loss, summary: best}\nearly_terminate: {type: hyperband, min_iter: 2, strict: "
      "true}\n"
      "parameters: {x: [1, 9]}",
      R"sh(trap 'touch saved; exit 0' TERM
                   [ $x = 9 ] && first=0.01 || first=2
                   echo "Epoch 1/4 - val_loss: $first"; echo "Epoch 2/4 - val_loss: $x"
                   [ $x = 9 ] && await never
                   echo "Epoch 3/4 - val_loss: $x"; echo "Epoch 4/4 - val_loss: $x")sh");
  const Result run = sh("sweep run s.yaml");
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, HasSubstr("trial 1 pruned"));
  EXPECT_TRUE(folder_.has("saved"));
  EXPECT_EQ(sql("SELECT state, reason, objective, epochs FROM trials"),
            "completed||1.0|4\npruned|hyperband||2");
  EXPECT_EQ(output_of("sweep top --format csv | cut -d, -f1,2"), "trial,objective\n0,1.0");
  EXPECT_EQ(output_of("sweep top --pruned --format csv | cut -d, -f1,2"), "trial,objective\n0,1.0\n1,9.0");
  EXPECT_THAT(sh("sweep run s.yaml").err, HasSubstr("nothing is left"));
}

TEST_F(Searching, TrialsStoppedOnAPlateauAreStillRanked) {
  write_sweep("metric: loss\nearly_terminate: {type: patience, patience: 2}\nparameters: {x: [2, 1]}",
              "for n in 1 2 3 4 5 6; do [ $x = 3 ] && report $n $((20 - n)) || report $n $x; done");
  EXPECT_THAT(output_of("sweep run s.yaml --format csv"), HasSubstr("\n1,1.0,3,"));
  EXPECT_THAT(sh("sweep run s.yaml --set 'parameters.x=[1, 2, 3]'").err,
              HasSubstr("Trial 1 has the best loss (1)"));
}

TEST_F(Searching, ATrialStoppedOnAPlateauCountsByItsSummaryAndReachesTheTarget) {
  write_sweep(
      "metric: {name: loss, summary: best, target: 1}\nearly_terminate: {type: patience, patience: "
      "2}\nparameters: {x: [1, 2]}",
      "report 1 5; report 2 $x; for n in 3 4 5; do report $n 7; done");
  EXPECT_THAT(output_of("sweep run s.yaml --format csv; sweep resume"), HasSubstr("\n0,1.0,4,"));
  EXPECT_THAT(folder_.lines("started"), ElementsAre("1"));
}

TEST_F(Searching, PrunedTrialsRunAgainUnderAnotherGoalOrOnRequest) {
  write_sweep("metric: loss\nearly_terminate: hyperband\nparameters: {x: [5, 9, 1]}",
              "for n in 1 2 3; do report $n $x; done");
  const std::string states = "SELECT group_concat(state) FROM trials";
  output_of("sweep run s.yaml");
  EXPECT_EQ(sql(states), "completed,pruned,completed");
  output_of("sweep run s.yaml --set metric.goal=maximize --set 'parameters.x=[5, 9, 1, 0]' --accept-changes");
  EXPECT_EQ(sql(states), "completed,completed,completed,pruned");
  output_of("sweep resume --set early_terminate= --retry-pruned");
  EXPECT_EQ(sql(states), "completed,completed,completed,completed");
}

TEST_F(Searching, StopsAtTheTargetUntilTheTargetChanges) {
  write_sweep("metric: {name: loss, target: 3}\nparameters: {x: [5, 4, 3, 2, 1]}", "report 1 $x");
  EXPECT_THAT(sh("sweep run s.yaml").err, HasSubstr("target is reached"));
  output_of("sweep resume");
  EXPECT_THAT(output_of("sweep status"),
              ::testing::AllOf(HasSubstr("finished"), HasSubstr("3: 3 completed")));
  output_of("sweep resume --set metric.target=2");
  EXPECT_THAT(folder_.lines("started"), ElementsAre("5", "4", "3", "2"));
}

TEST_F(Searching, WithoutACapItRunsUntilStopped) {
  write_sweep("method: random\nparameters: {x: {min: 0.0, max: 1.0}}",
              "[ $SWEEP_TRIAL = 3 ] && touch fourth-started && await never; true");
  EXPECT_TRUE(field(json_of("sweep plan s.yaml --format json").fields(), "trials").is_null());
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_file("fourth-started"));
  output_of("sweep stop");
  EXPECT_THAT(run.wait().err, HasSubstr("chosen by random until stopped"));
  EXPECT_THAT(output_of("sweep status"), ::testing::AllOf(HasSubstr("stopped"), HasSubstr("4 so far")));
  EXPECT_THAT(output_of("sweep plan s.yaml --limit 1"), HasSubstr("--x=" + folder_.lines("started").at(0)));
}

TEST_F(Searching, RepeatsAreRankedByTheirMean) {
  write_sweep("metric: loss\nrepeats: 3\nparameters: {x: [1, 2]}",
              "[ $x = 1 ] && report 1 $((SWEEP_REPEAT * 10)) || report 1 $((SWEEP_REPEAT + 4))");
  output_of("sweep run s.yaml --set repeats=1 && sweep run s.yaml");
  const Fields best = json_of("sweep top --format json").items().at(0).fields();
  EXPECT_EQ(Value({field(best, "objective"), field(best, "spread"), field(best, "trials")}).json(),
            "[5.0, 1.0, [1, 4, 5]]");
  EXPECT_THAT(output_of("sweep status"), HasSubstr("trial 1 and its repeats, loss 5"));
  EXPECT_THAT(output_of("sweep top"), HasSubstr("spread  repeats"));
  output_of("sweep run s.yaml --set repeats=2");
  EXPECT_EQ(sql("SELECT count(DISTINCT trial_seed), sum(current), max(trial_repeat) FROM trials"), "6|4|2");
}

TEST_F(Searching, TheParetoFrontFollowsEachMetricsGoal) {
  write_sweep(
      "parameters: {x: ['0.9, \"cost\": 9', '0.8, \"cost\": 2', '0.7, \"cost\": 3', '0.9, \"cost\": 10', "
      "'0.1, \"cost\": 1']}",
      R"(echo "@sweep {\"accuracy\": $x}")");
  output_of("sweep run s.yaml");
  const auto front = [&](const std::string& options) {
    return output_of("sweep top --format csv " + options + " | cut -d, -f1 | xargs");
  };
  EXPECT_EQ(front("--pareto accuracy,cost"), "trial 0 1 4");
  EXPECT_EQ(front("--pareto accuracy,cost --goal maximize,maximize"), "trial 3");
  EXPECT_EQ(sh("sweep top --pareto accuracy").status, 2);
  EXPECT_THAT(sh("sweep top --pareto accuracy,cots").err, HasSubstr("did you mean 'cost'"));
}

TEST_F(Searching, AbsentAndNestedParametersReachCommandsAndQueries) {
  folder_.write("s.yaml", R"(
command: echo ${opt.name} --m ${m} --also=${m} ${opt}
parameters:
  opt: {parameters: {name: [adam, sgd]}}
  m: {value: 0.9, when: {opt.name: sgd}}
)");
  output_of("sweep run s.yaml");
  EXPECT_EQ(output_of("sweep logs 0; sweep rerun 1"),
            "adam {'name': 'adam'}\nsgd --m 0.9 --also=0.9 {'name': 'sgd'}");
  EXPECT_EQ(output_of(R"(sweep query 'SELECT "params.opt.name", m FROM results' --format csv)"),
            "params.opt.name,m\nadam,\nsgd,0.9");
}

}  // namespace
}  // namespace sweep::test
