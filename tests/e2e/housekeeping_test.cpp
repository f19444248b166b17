#include "support/project.h"

namespace sweep::test {
namespace {

class Housekeeping : public Project {
 protected:
  static constexpr const char* kSave = R"(head -c 100000 /dev/zero > "$SWEEP_TRIAL_DIR/model"; )";

  // The trials that have a checkpoint.
  std::string with_files() {
    return output_of("cd sweeps.db.d/s; echo $(ls */model 2>/dev/null | cut -d/ -f1)");
  }
};

TEST_F(Housekeeping, KeepRemovesLosersFilesWhileTheSweepRuns) {
  write_sweep("metric: loss\nkeep: 2\nparameters: {x: [5, 1, 7, 2, 9, 0]}",
              std::string(kSave) + "echo hello; [ $x != 9 ] || await go; report 1 $x");
  Job& run = start("sweep run s.yaml");
  EXPECT_TRUE(
      eventually([&] { return sh("cd sweeps.db.d/s && echo */model").out == "1/model 3/model 4/model\n"; }));
  folder_.write("go", "");
  EXPECT_THAT(run.wait().err, HasSubstr("By 'keep', removed the files of 4 trials"));
  EXPECT_EQ(with_files(), "1 5");
  EXPECT_THAT(output_of("sweep logs 0"), HasSubstr("hello"));
  EXPECT_EQ(sql("SELECT count(*) FROM metrics"), "6");
}

TEST_F(Housekeeping, NothingIsRemovedWhileNoTrialCanBeRanked) {
  write_sweep("metric: val_loss\nkeep: 1\nparameters: {x: [1, 2, 3]}", std::string(kSave) + "report 1 $x");
  sh("sweep run s.yaml");
  EXPECT_EQ(with_files(), "0 1 2");
  EXPECT_THAT(sh("sweep plan s.yaml --set metric=").err, HasSubstr("'keep' needs a 'metric'"));
  EXPECT_THAT(sh("sweep plan s.yaml --set metric=spearman").err, HasSubstr("say which 'spearman' is best"));
}

TEST_F(Housekeeping, KeepSparesAPlateauedFrontAndATrialThatHitALimit) {
  write_sweep(
      "metric: [loss, {name: cost, goal: minimize}]\nkeep: 1\nearly_terminate: {type: patience, patience: "
      "1}\n"
      "parameters: {x: [9, 1, 2, 3, 8]}",
      std::string(kSave) + R"(figures='"cost": '$((x > 3 ? 9 : 5 - x))', "loss": '$x
                for e in 1 2 3; do echo "@sweep {\"epoch\": $e, $figures}"; [ $x != 9 ] || exit 0; done; await never)");
  output_of("sweep run s.yaml");
  EXPECT_EQ(with_files(), "0 1 2 3");
  EXPECT_THAT(sh("sweep plot history").err,
              ::testing::AllOf(HasSubstr("Left out: 4 pruned"), HasSubstr("--pruned draws it")));
  EXPECT_THAT(sh("sweep plot history --pruned").err, HasSubstr("The results of 5 trials"));

  output_of("sweep delete --sweep s");
  write_sweep("metric: loss\nkeep: 0\nparameters: {x: 1}",
              std::string(kSave) + "exec python3 -c 'import time; x = bytes(1) * 10**8; time.sleep(600)'");
  sh("sweep run s.yaml --set memory=50MB");
  EXPECT_EQ(with_files(), "0");
  output_of("sweep clean");
  EXPECT_EQ(with_files(), "");
}

TEST_F(Housekeeping, TheWinnerOnNewSeedsIsSparedUntilItIsRedone) {
  write_sweep(
      "metric: loss\nparameters: {x: [1, 2, 3]}",
      std::string(kSave) + R"([ $SWEEP_NAME = s ] && report 1 $x || report 1 $((9 - x))0.$SWEEP_REPEAT)");
  output_of("sweep run s.yaml && sweep replicate && sweep clean --keep 1");
  EXPECT_EQ(with_files(), "0 2");
  EXPECT_THAT(output_of("sweep redo 2 && sweep status"), Not(HasSubstr("Clear")));
}

TEST_F(Housekeeping, CleanSparesWhatRunsOrWillResume) {
  write_sweep(
      "metric: loss\nparameters: {x: [1, 2, 3, 4]}",
      std::string(kSave) + "[ $x != 3 ] || exit 1; [ $x != 4 ] || { touch ready; await go; }; report 1 $x");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_file("ready"));
  EXPECT_THAT(sh("sweep clean").err, HasSubstr("--keep 3"));
  EXPECT_THAT(sh("sweep clean --keep 1 --dry-run").err,
              ::testing::ContainsRegex("2 trials \\(1-2\\) would free [0-9.]+ KiB"));
  EXPECT_EQ(with_files(), "0 1 2 3");
  output_of("sweep clean --keep 1");
  EXPECT_EQ(with_files(), "0 3");
  run.signal(SIGINT);
  run.wait();
  output_of("sweep clean --keep 0");
  EXPECT_EQ(with_files(), "3");
}

TEST_F(Housekeeping, CleanAsksOnATerminal) {
  write_sweep("metric: loss\nparameters: {x: [1, 2]}", std::string(kSave) + "report 1 $x");
  output_of("sweep run s.yaml");
  EXPECT_THAT(sh("echo n | script -qec 'sweep clean --keep 1' /dev/null").out,
              HasSubstr("nothing was removed"));
  EXPECT_EQ(with_files(), "0 1");
  output_of("echo y | script -qec 'sweep clean --keep 1' /dev/null");
  EXPECT_EQ(with_files(), "0");
}

TEST_F(Housekeeping, CleanFollowsNoLink) {
  write_sweep("metric: loss\nparameters: {x: [1, 2]}",
              R"(cd "$SWEEP_TRIAL_DIR"; mkdir -p a/b; ln -s "$OLDPWD/data" link; ln -s "$OLDPWD/data" a/b/link
                 chmod 500 a/b a; report 1 $x)");
  output_of("mkdir data && echo precious > data/model && sweep run s.yaml");
  output_of("cd sweeps.db.d/s && mv 1 moved && ln -s ../../data 1");
  drop_privileges();
  output_of("sweep clean --keep 0");
  EXPECT_EQ(output_of("ls sweeps.db.d/s/0"), "attempt-1.log");
  EXPECT_EQ(folder_.read("data/model"), "precious\n");
  output_of("chmod -R u+w sweeps.db.d");
}

TEST_F(Housekeeping, KeepCountsPointsAndSparesTheFrontAndOutdatedTrials) {
  const std::string script =
      std::string(kSave) + R"(echo "@sweep {\"loss\": $x, \"cost\": $((x == 2 ? 9 : 5 - x))}")";
  write_sweep("metric: loss\nrepeats: 2\nrun_cap: 5\nparameters: {x: [2, 1, 3]}", script);
  output_of("sweep run s.yaml --set keep=1");
  EXPECT_EQ(with_files(), "2 3 4");  // the last point still lacks a repeat

  output_of("sweep delete --sweep s");
  write_sweep("metric: [loss, cost]\nparameters: {x: [1, 2, 3, 4]}", script);
  output_of("sweep run s.yaml && sweep clean --keep 1");
  EXPECT_EQ(with_files(), "0 2 3");
  output_of("sweep run s.yaml --set 'parameters.x=[1]' && sweep clean --keep 0");
  EXPECT_EQ(with_files(), "2 3");
  output_of("sweep clean --keep 0 --all");
  EXPECT_EQ(with_files(), "");
}

TEST_F(Housekeeping, RedoStartsAfreshAndLosesNoFile) {
  write_sweep("metric: {name: loss, summary: best}\nparameters: {x: [1, 2]}",
              R"sh([ ! -e "$SWEEP_TRIAL_DIR/model" ] || exit 7; echo $SWEEP_ATTEMPT > "$SWEEP_TRIAL_DIR/model"
                 if [ -e fixed ]; then report 1 9; else report 1 $x; report 2 $x; fi)sh");
  output_of("sweep run s.yaml && sweep note 0 leaked && touch fixed");
  EXPECT_EQ(sh("sweep redo 0-2").status, 2);
  EXPECT_THAT(sh("sweep redo 0").err, HasSubstr("Trial 0 had completed, with loss 1"));
  EXPECT_THAT(sh("sweep redo 0").err, HasSubstr("has not finished"));
  EXPECT_EQ(output_of("sweep top --format csv | cut -d, -f1"), "trial\n1");
  output_of("sweep resume && sweep reread");
  EXPECT_EQ(sql("SELECT objective, epochs, attempts, note FROM trials WHERE trial = 0"), "9.0|1|2|leaked");
  EXPECT_EQ(sql("SELECT discarded FROM attempts WHERE trial = 0"), "1\n0");
  EXPECT_EQ(output_of("cd sweeps.db.d/s; cat 0.attempt-1/model 0/model"), "1\n2");
  output_of("sweep clean --keep 1");
  EXPECT_EQ(with_files(), "1");
}

TEST_F(Housekeeping, RedoWorksAfterASearchHasEnded) {
  write_sweep(
      "method: bayes\nmetric: {name: loss, target: 9}\nrun_cap: 5\nparameters: {x: {min: 0.0, max: 1.0}}",
      "report 1 $x");
  output_of("sweep run s.yaml && sweep redo 0 && sweep resume");
  EXPECT_EQ(sql("SELECT trial, state, attempts FROM trials"), "0|completed|2");
}

TEST_F(Housekeeping, ANoteIsShownWhereverItsTrialIs) {
  write_sweep("metric: loss\nparameters: {x: [1, 2]}", "report 1 $x; await go");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_sql("SELECT count(*) FROM epochs", "1"));
  EXPECT_EQ(sh("sweep redo 0").status, 3);
  output_of(R"sh(sweep note 0 "it's; $(printf '\033')[2J" && touch go)sh");
  run.wait();
  for (const char* command : {"note 0", "show 0", "top", "compare 0 1", "query 'SELECT note FROM results'"})
    EXPECT_THAT(output_of(std::string("sweep ") + command), HasSubstr("it's; \\x1b[2J")) << command;
  EXPECT_EQ(output_of("sweep top --where 'note IS NULL' --format csv | cut -d, -f1"), "trial\n1");
  EXPECT_THAT(sh("sweep note 0 ''").err, HasSubstr("It was: it's"));
  EXPECT_EQ(sql("SELECT count(note) FROM trials"), "0");
  EXPECT_EQ(sh("sweep note 9 x").status, 2);
}

}  // namespace
}  // namespace sweep::test
