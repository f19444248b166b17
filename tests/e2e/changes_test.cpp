#include "support/project.h"

namespace sweep::test {
namespace {

// Runs a sweep again after its file or its script was edited.
class ChangedSweep : public Project {
 protected:
  // Runs the sweep with these parameters, and returns how many trials that started.
  std::size_t run(const std::string& parameters, const std::string& options = "") {
    const std::size_t before = folder_.lines("started").size();
    write_sweep("metric: loss\nparameters: " + parameters, "report 1 $x; echo \"@sweep {gain: -$x}\"");
    output_of("sweep run s.yaml " + options);
    return folder_.lines("started").size() - before;
  }

  std::string current_trials() { return sql("SELECT group_concat(trial) FROM trials WHERE current"); }
};

TEST_F(ChangedSweep, AGridThatOverlapsInOnePointRunsThreeNewTrialsAndKeepsTheOld) {
  EXPECT_EQ(run("{x: [1, 2], y: [1, 2]}"), 4);
  EXPECT_EQ(run("{x: [2, 3], y: [2, 3]}"), 3);
  EXPECT_EQ(current_trials(), "3,4,5,6");
  EXPECT_EQ(sql("SELECT count(*) FROM trials WHERE state = 'completed'"), "7");
  EXPECT_EQ(field(json_of("sweep status").fields(), "total").json(), "4");
  EXPECT_EQ(field(json_of("sweep status --all").fields(), "total").json(), "7");
  EXPECT_EQ(field(json_of("sweep top").items().at(0).fields(), "trial").json(), "3");
  EXPECT_EQ(field(json_of("sweep top --all").items().at(0).fields(), "trial").json(), "0");
}

TEST_F(ChangedSweep, ReorderingRespellingAndNarrowingRunNothing) {
  run("{x: [0.1, 0.2], y: [1, 2]}");
  EXPECT_EQ(run("{y: [2.0, 1], x: {min: 1e-1, max: 0.2, step: 0.1}}"), 0);
  EXPECT_EQ(run("{x: [0.2], y: [1, 2]}"), 0);
  EXPECT_EQ(current_trials(), "2,3");
  EXPECT_EQ(run("{x: [0.1, 0.2], y: [1, 2]}"), 0);
  EXPECT_EQ(current_trials(), "0,1,2,3");
}

TEST_F(ChangedSweep, ADefaultKeepsTrialsFromBeforeAParameterExisted) {
  run("{x: [1, 2]}");
  EXPECT_EQ(run("{x: [1, 2], y: {values: [a, b], default: a}}"), 2);
  EXPECT_EQ(sql("SELECT params, current FROM trials WHERE trial = 0"), R"({"x": 1, "y": "a"}|1)");
  EXPECT_EQ(run("{x: [1, 2]}"), 0);
  EXPECT_EQ(current_trials(), "0,1");
}

TEST_F(ChangedSweep, ADefaultAddedLateLeavesOneTrialForEachPoint) {
  run("{x: 1}");
  run("{x: 1, y: [a, b]}");
  EXPECT_EQ(run("{x: 1, y: {values: [a, b], default: a}}"), 0);
  EXPECT_EQ(current_trials(), "0,2");
}

TEST_F(ChangedSweep, RunCapCountsCurrentTrials) {
  EXPECT_EQ(run("{x: [1, 2, 3, 4]}", "--set run_cap=2"), 2);
  EXPECT_EQ(run("{x: [2, 3, 4]}", "--set run_cap=2"), 1);
}

TEST_F(ChangedSweep, AnotherCommandMetricOrSeedIsRefusedWithTheDifference) {
  run("{x: [1, 2]}");
  const std::string before = sql(".dump");
  for (const auto& [setting, difference] : std::vector<std::pair<std::string, std::string>>{
           {"'command=sh trial.sh ${args}'",
            "command  was  trial.sh ${args}\n           now  sh trial.sh ${args}"},
           {"metric.goal=maximize", "now  loss (maximize, last)"},
           {"seed=1", "seed     was  0"}}) {
    const Result result = sh("sweep run s.yaml --set " + setting);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, ::testing::AllOf(HasSubstr(difference), HasSubstr("--accept-changes"),
                                             HasSubstr("--sweep NEW_NAME")));
  }
  EXPECT_EQ(sql(".dump"), before);
}

TEST_F(ChangedSweep, AnAcceptedMetricIsAppliedToStoredEpochs) {
  run("{x: [1, 2]}");
  EXPECT_EQ(run("{x: [1, 2]}", "--set metric=gain --accept-changes"), 0);
  EXPECT_EQ(sql("SELECT group_concat(objective) FROM trials"), "-1.0,-2.0");
}

TEST_F(ChangedSweep, FixingAMisnamedMetricNeedsNoNewTrials) {
  write_sweep("metric: los\nparameters: {x: [1, 2]}", "report 1 $x");
  EXPECT_EQ(sh("sweep run s.yaml").status, 1);
  EXPECT_EQ(run("{x: [1, 2]}"), 0);
  EXPECT_EQ(sql("SELECT state, objective FROM trials"), "completed|1.0\ncompleted|2.0");
}

TEST_F(ChangedSweep, RetryFailedStartsOnlyTheFailedTrialAndNotesTheChangedScript) {
  write_sweep("parameters: {x: [1, 2, 3, 4]}", "[ $x != 3 ]");
  EXPECT_EQ(sh("sweep run s.yaml").status, 1);
  EXPECT_EQ(sh("sweep resume").status, 1);
  write_sweep("parameters: {x: [1, 2, 3, 4]}", "true");
  const Result result = sh("sweep resume --retry-failed");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, HasSubstr("trial.sh has changed"));
  EXPECT_THAT(folder_.lines("started"), ElementsAre("1", "2", "3", "4", "3"));
  EXPECT_EQ(sql("SELECT count(DISTINCT script_hash) FROM attempts"), "2");
}

TEST_F(ChangedSweep, AChangedScriptIsReportedEvenWithNothingToRun) {
  run("{x: 1}");
  EXPECT_THAT(sh("echo >> trial.sh; sweep run s.yaml").err, HasSubstr("trial.sh has changed"));
  EXPECT_THAT(sh("sweep rerun 0").err, HasSubstr("trial.sh has changed"));
}

TEST_F(ChangedSweep, AnotherProjectsFileOfTheSameNameIsRefused) {
  run("{x: 1}");
  const Result result = sh("mkdir other && cp s.yaml trial.sh other && sweep run other/s.yaml");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("other/s.yaml"));
}

TEST_F(ChangedSweep, FoldersOfARemovedDatabaseAreRenamedNotReused) {
  write_sweep("parameters: {x: 1}", "set -C; echo $$ > \"$SWEEP_TRIAL_DIR/checkpoint\"");
  output_of("sweep run s.yaml && rm sweeps.db && sweep run s.yaml");
  EXPECT_TRUE(folder_.has("sweeps.db.d/s/0.old-1/checkpoint"));
}

TEST_F(ChangedSweep, NamingTheFirstMetricRanksTheStoredTrials) {
  write_sweep("parameters: {x: [1, 2]}", "report 1 $x");
  output_of("sweep run s.yaml");
  EXPECT_EQ(sh("sweep run s.yaml --set metric=los").status, 2);
  output_of("sweep run s.yaml --set metric=loss");
  EXPECT_EQ(sql("SELECT objective, attempts FROM trials"), "1.0|1\n2.0|1");
}

}  // namespace
}  // namespace sweep::test
