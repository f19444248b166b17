#include "support/project.h"

namespace sweep::test {
namespace {

class Goals : public Project {
 protected:
  std::string top_trials(const std::string& options = "") {
    return output_of("sweep top --format csv " + options + " | sed 1d | cut -d, -f1 | xargs");
  }
};

// The loss falls with x and the cost rises, except that 3 is worse than 2 in both.
const std::string kTradeOff = R"sh(
  case $x in 1) set -- 9 1;; 2) set -- 5 2;; 3) set -- 6 3;; 4) set -- 1 8;; esac
  echo "@sweep {\"loss\": $1, \"cost\": $2}")sh";
const std::string kFourPoints = "parameters: {x: [1, 2, 3, 4]}\n";

TEST_F(Goals, TopStatusAndTheSummaryShowTheFront) {
  write_sweep(kFourPoints + "metric: [loss, {name: cost, goal: minimize}]", kTradeOff);
  const Result run = sh("sweep run s.yaml");
  EXPECT_THAT(run.err, HasSubstr("loss 5, cost 2"));
  EXPECT_THAT(run.err, HasSubstr("Pareto front, for the lowest loss against lowest cost"));
  EXPECT_EQ(top_trials(), "3 1 0");
  EXPECT_EQ(top_trials("--by loss"), "3 1 2 0");
  EXPECT_EQ(top_trials("--where 'x < 4' -n 1"), "1");
  EXPECT_THAT(output_of("sweep status"), HasSubstr("trial 1, loss 5, cost 2  x=2"));
  EXPECT_EQ(field(json_of("sweep status").fields(), "front").items().size(), 3);
  output_of("sweep resume --set 'metric=[loss, {name: cost, goal: maximize}]'");
  EXPECT_EQ(top_trials(), "3");
  EXPECT_EQ(folder_.lines("started").size(), 4);
}

TEST_F(Goals, TheOtherObjectivesAreReadAtTheBestEpochOfTheFirst) {
  write_sweep("metric: [{name: loss, summary: best}, cost]\nparameters: {x: [1, 2]}",
              R"sh(echo "@sweep {\"epoch\": 1, \"loss\": $x, \"cost\": $((3 - x))}"
                   echo "@sweep {\"epoch\": 2, \"loss\": 9, \"cost\": $x}")sh");
  output_of("sweep run s.yaml");
  EXPECT_EQ(top_trials(), "0 1");
}

TEST_F(Goals, TimeAndMemoryNeedNoReport) {
  write_sweep("metric: [seconds, peak_rss_bytes]\nconstraints: loss < 2\nparameters: {x: [1, 2]}",
              "report 1 $x");
  output_of("sweep check s.yaml");
  EXPECT_THAT(sh("sweep run s.yaml").err, HasNoWarning());
  EXPECT_EQ(sql("SELECT state, objective = seconds, feasible FROM trials"), "completed|1|1\ncompleted|1|0");
  EXPECT_EQ(top_trials(), "0");
  EXPECT_THAT(output_of("sweep top"), HasSubstr("iB"));
  output_of("sweep resume --set metric=peak_rss_bytes --accept-changes");
  EXPECT_EQ(sql("SELECT min(objective = peak_rss_bytes) FROM trials JOIN attempts USING (trial)"), "1");
}

TEST_F(Goals, AnInfeasibleTrialStaysCompletedAndNeverLeads) {
  write_sweep(kFourPoints + "metric: {name: loss, target: 2}\nconstraints: ['cost <= 3']", kTradeOff);
  const Result run = sh("sweep run s.yaml --set 'parameters.x=[4, 3, 2, 1]'");
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, HasSubstr("it breaks 'cost <= 3'"));
  EXPECT_EQ(output_of("sweep query 'SELECT state, feasible FROM results' --format csv | xargs"),
            "state,feasible completed,0 completed,1 completed,1 completed,1");
  EXPECT_EQ(top_trials(), "2 1 3");
  EXPECT_EQ(top_trials("--infeasible"), "2 1 3 0");
  EXPECT_THAT(output_of("sweep status"), HasSubstr("best     trial 2"));
  output_of("sweep resume --set 'constraints=cost < 2'");
  EXPECT_EQ(top_trials(), "3");
  output_of("sweep resume --set constraints=");
  EXPECT_EQ(top_trials(), "0 2 1 3");
}

TEST_F(Goals, APointMustBeFeasibleInEveryRepeat) {
  write_sweep("metric: loss\nrepeats: 2\nconstraints: cost = 0\nparameters: {x: [1, 2]}",
              R"sh(echo "@sweep {\"loss\": $x, \"cost\": $((x == 1 && SWEEP_REPEAT == 1))}")sh");
  output_of("sweep run s.yaml");
  EXPECT_EQ(top_trials(), "2");
  EXPECT_THAT(output_of("sweep status"), HasSubstr("best     trial 2"));
}

TEST_F(Goals, NoTrialIsPrunedForFallingBehindAnInfeasibleOne) {
  write_sweep("metric: loss\nconstraints: x > 1\nearly_terminate: hyperband\nparameters: {x: [1, 5, 9]}",
              "for n in 1 2 3; do report $n $x; done");
  output_of("sweep run s.yaml; sweep run s.yaml --sweep parts --set run_cap=1; sweep resume --set run_cap=");
  EXPECT_EQ(sql("SELECT group_concat(state) FROM trials GROUP BY sweep"),
            "completed,completed,pruned\ncompleted,completed,pruned");
}

TEST_F(Goals, AMisspeltFigureStopsTheSweepAndLosesNothing) {
  write_sweep("metric: loss\nconstraints: latncy < 3\nparameters: {x: {min: 1, max: 8}}", R"sh(echo "loss: $x"
              echo "@sweep {\"latency\": $x}")sh");
  EXPECT_THAT(sh("sweep check s.yaml").out, HasSubstr("'latncy' was not reported"));
  const Result run = sh("sweep run s.yaml");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("Stopped after 5 trials"));
  EXPECT_THAT(output_of("sweep status --format json"), HasSubstr("did you mean 'latency'"));
  EXPECT_THAT(sh("sweep resume --set 'constraints=latency < 3'").err, HasNoWarning());
  EXPECT_EQ(top_trials(), "0 1");
}

TEST_F(Goals, APrintedFigureIsReadOnceAConstraintNamesIt) {
  write_sweep("metric: loss\nparameters: {x: [1, 2]}", R"sh(echo "loss: $x"; echo "latency: $((9 - x))")sh");
  output_of("sweep run s.yaml; echo 'constraints: latency < 8' >>s.yaml; sweep run s.yaml; sweep reread");
  EXPECT_EQ(top_trials(), "1");
  EXPECT_THAT(output_of("sweep status"), Not(HasSubstr("cannot be checked")));
}

TEST_F(Goals, FiguresAreReadAsPrintedAndMixedUnitsAreWarnedOf) {
  write_sweep("metric: [loss, Inference time]\nconstraints: size > 0\nparameters: {x: [1, 2]}", R"sh(
    [ $x = 1 ] && set -- 850ms 900 || set -- '1.1 s' '1.2 M'
    echo "Epoch 1 loss: $x"; echo "Inference time: $1"; echo "Test size: $2")sh");
  output_of("sweep run s.yaml");
  EXPECT_EQ(sql("SELECT group_concat(value) FROM metrics WHERE name = 'Inference time'"), "850.0,1.1");
  const std::string status = output_of("sweep status --format json");
  EXPECT_THAT(status,
              HasSubstr("'Inference time' was printed in different units (ms in trial 0; s in trial 1)"));
  EXPECT_THAT(status, HasSubstr("'size' was printed in different units (none in trial 0; M in trial 1)"));
}

TEST_F(Goals, OnlyWhatMayMisleadInAPrintedFigureIsWarnedOf) {
  write_sweep("metric: loss\nparameters: {x: [1, 2]}", R"sh(
    echo "Epoch 1 loss: $x.5 min 3 sec"; echo "Model size: $x mb"; echo "Batch size: 3"
    [ $x = 1 ] && set -- '900 μs' '1 sec' || set -- '1.2 ms' '2 seconds'
    echo "lat: $1"; echo "wait: $2"; echo "own: $1"; echo "span: 1 minute 50 seconds"; echo '@sweep {"epoch": 1, "own": 1}')sh");
  output_of("sweep run s.yaml");
  EXPECT_EQ(sql("SELECT group_concat(objective) FROM trials"), "1.5,2.5");
  output_of(
      "echo 'constraints: size + lat + wait + own > coalesce(span, 0)' >>s.yaml; sweep run s.yaml; sweep "
      "reread");
  const std::string warnings = field(json_of("sweep status").fields(), "warnings").json();
  EXPECT_THAT(warnings, HasSubstr("'size' is read from both 'batch size' and 'model size'"));
  EXPECT_THAT(warnings, HasSubstr("'lat' was printed in different units (ms in trial 1; us in trial 0)"));
  EXPECT_THAT(warnings, HasSubstr("'span' is printed in two units"));
  EXPECT_THAT(warnings, ::testing::AllOf(Not(HasSubstr("'wait'")), Not(HasSubstr("'own'"))));
}

TEST_F(Goals, AMeasuredValueIsNeverTakenSilentlyForAReportedOne) {
  write_sweep("metric: peak_rss_bytes\nparameters: {x: [1, 2, 3]}",
              R"sh([ $x != 2 ] || echo '@sweep {"peak_rss_bytes": 1e12}')sh");
  EXPECT_THAT(sh("sweep run s.yaml").err, HasSubstr("Trials 0, 2: the objective"));
  EXPECT_EQ(top_trials(), "1");
  write_sweep("metric: [loss, seconds]\nparameters: {x: 1}",
              R"sh(echo '@sweep {"loss": 1, "seconds": 42}')sh");
  EXPECT_THAT(sh("sweep run s.yaml --sweep time").err, HasSubstr("give it another name"));
}

TEST_F(Goals, TheBestTrialIsOnTheFrontAndHasEveryObjective) {
  write_sweep("metric: [{name: loss, target: 0}, cost]\nparameters: {x: [0, 9, 2]}",
              R"sh([ $x = 0 ] && report 1 0 || echo "@sweep {\"loss\": 1, \"cost\": $x}")sh");
  EXPECT_THAT(sh("sweep run s.yaml").err, HasSubstr("sweep show 2 "));
}

TEST_F(Goals, WarnsOfTrialsPrunedForTrailingOneThatIsNowInfeasible) {
  write_sweep("metric: loss\nearly_terminate: hyperband\nparameters: {x: [9, 1, 2, 5]}",
              "for n in 1 2 3; do report $n $x; done");
  output_of("sweep run s.yaml");
  EXPECT_THAT(sh("sweep resume --set 'constraints=x > 2'").err,
              HasSubstr("Trial 3 may have been pruned for trailing"));
  EXPECT_THAT(sh("sweep resume --retry-pruned").err, HasNoWarning());
  EXPECT_EQ(top_trials(), "3 0");
}

TEST_F(Goals, AKillChangesNoTrialOfAConstrainedSearchForAFront) {
  write_sweep(
      "method: bayes\nmetric: [loss, cost]\nconstraints: cost < 70\nrun_cap: 14\nparameters: {x: {min: 1, "
      "max: 99}}",
      R"sh([ -e hang ] && [ $SWEEP_TRIAL-$SWEEP_ATTEMPT = 11-1 ] && touch hanging && await never
                   echo "@sweep {\"loss\": $((1000 / x)), \"cost\": $x}")sh");
  output_of("sweep run s.yaml --sweep whole; touch hang");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_file("hanging"));
  run.signal(SIGKILL);
  run.wait();
  output_of("sweep resume");
  const std::string trials = "SELECT trial, params, feasible FROM trials WHERE sweep = ";
  EXPECT_EQ(sql(trials + "'s'"), sql(trials + "'whole'"));
  output_of("sweep resume -j 4 --set run_cap=30");
  EXPECT_EQ(sql("SELECT count(DISTINCT params), count(feasible) FROM trials WHERE sweep = 's'"), "30|30");
}

}  // namespace
}  // namespace sweep::test
