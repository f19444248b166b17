#include <csignal>

#include "support/project.h"

namespace sweep::test {
namespace {

class FigureSources : public Project {
 protected:
  // Writes a record as the hooks do. The real libraries are in tests/frameworks.
  const std::string log_function_ =
      R"(log() { printf '\036@sweep-capture {"source": "wandb", "call": "log", "epoch": %s, "step": %s, "values": {"loss": %s}}\n' $1 $1 $2; })"
      "\n";

  void write_python(const std::string& settings, const std::string& script) {
    folder_.write("s.yaml", "program: t.py\nmetric: loss\nparameters: {x: {value: 1}}\n" + settings);
    folder_.write("t.py", "import sys\nsys.argv\n" + script + "\nprint('@sweep {\"loss\": 1}')\n");
  }
};

TEST_F(FigureSources, AFileIsFollowedInTimeToPrune) {
  write_sweep(
      "metric: loss\nmetric_files: '${trial_dir}/*.csv'\nearly_terminate: {type: patience, patience: 1}\n"
      "parameters: {x: {values: [1]}}",
      R"(printf 'epoch,loss\n0,1\n1,2\n2,3\n' > "$SWEEP_TRIAL_DIR/m.csv"; await never)");
  database_ = "[odd] name.db";
  output_of("sweep run s.yaml --db '[odd] name.db'");
  EXPECT_EQ(
      output_of("sweep query --db '[odd] name.db' --format csv 'SELECT state, epochs FROM trials' | tail -1"),
      "pruned,2");
}

TEST_F(FigureSources, TrialsThatRunAtOnceMayNotShareAFile) {
  write_sweep("metric: loss\nmetric_files: [m.json]\nparameters: {x: {values: [1, 2, 3]}}",
              R"([ $x = 3 ] || echo "{\"loss\": $x}" > m.json)");
  const Result refused = sh("sweep run s.yaml -j 2");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, ::testing::AllOf(HasSubstr("s.yaml:"), HasSubstr("their figures would mix")));
  EXPECT_THAT(sh("sweep run s.yaml").err, HasSubstr("came from m.json, line 1"));
  EXPECT_EQ(sql("SELECT objective, reason FROM trials"), "1.0|\n2.0|\n|no_metric");
}

TEST_F(FigureSources, CapturedFiguresAreRecoveredAfterACrash) {
  write_sweep("metric: loss\nparameters: {x: {values: [1]}}", log_function_ + R"(
if [ $SWEEP_ATTEMPT = 2 ]; then log 2 7; exit; fi
log 0 9; await go; log 1 8; echo printed; await never)");
  Job& job = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_file("started"));
  ASSERT_TRUE(wait_for_sql("SELECT count(*) FROM steps", "1"));
  job.signal(SIGSTOP);
  folder_.write("go", "");
  ASSERT_TRUE(eventually([&] { return folder_.read("sweeps.db.d/s/0/attempt-1.log") == "printed\n"; }));
  job.signal(SIGKILL);
  job.wait();
  output_of("sweep resume");
  EXPECT_EQ(sql("SELECT epoch, value, source FROM metrics"), "1|9.0|wandb\n2|8.0|wandb\n3|7.0|wandb");
  EXPECT_EQ(sql("SELECT group_concat(step) FROM steps"), "0,1,2");
}

TEST_F(FigureSources, TheUsersOwnSitecustomizeStillRunsWhereverItIs) {
  write_python(
      "",
      "import sitecustomize\nassert sitecustomize.MINE and not any('startup' in p for p in sys.path)\n"
      "assert '_Finder' in repr(sys.meta_path[0])");
  folder_.write("mine/sitecustomize.py", "MINE = True");
  output_of("PYTHONPATH=mine sweep run s.yaml");
  output_of(
      "mv mine later && sweep run s.yaml --sweep b --set 'command=sh -c \"PYTHONPATH=$PYTHONPATH:later "
      "python3 t.py\"'");
  EXPECT_EQ(sql("SELECT count(*) FROM trials WHERE state = 'completed'"), "2");
}

TEST_F(FigureSources, AnUnknownVersionGetsOneWarningAndItsScriptRuns) {
  write_python("repeats: 2\n", "import wandb, mlflow\nassert wandb.log() == 5");
  folder_.write("wandb.py", "def log(): return 5");
  folder_.write("mlflow/results.txt", "a folder, not a library");
  for (const std::string options : {"", " --sweep warm --set preload=wandb"}) {
    EXPECT_EQ(output_of("sweep run s.yaml" + options + " 2>&1 | grep -o 'cannot capture.* of [a-z]*'"),
              "cannot capture the figures of this version of wandb");
  }
  EXPECT_THAT(sh("sweep run s.yaml --sweep off --set 'capture=[mlflow]'").err,
              Not(HasSubstr("cannot capture")));
  EXPECT_EQ(sql("SELECT count(*) FROM trials WHERE state = 'completed'"), "6");
  EXPECT_THAT(sh("sweep run s.yaml --set 'capture=[wanbd]'").err, HasSubstr("did you mean 'wandb'"));
}

TEST_F(FigureSources, ALateScrapeCostsNoTraining) {
  const std::string settings = "metric: gain\nparameters: {x: {values: [1, 2]}}\n";
  const std::string script = "echo \"round 1 gave 9\"; echo \"round 2 gave $x\"";
  write_sweep(settings, script);
  sh("sweep run s.yaml");
  write_sweep(settings + R"(scrape: 'round (?P<epoch>\d+) gave (?P<gain>\S+)')", script);
  EXPECT_THAT(output_of("sweep reread --dry-run --format csv"), HasSubstr("\n1,2,0,0,failed,completed,,2"));
  EXPECT_EQ(sql("SELECT DISTINCT reason FROM trials"), "no_metric");
  EXPECT_THAT(sh("sweep reread").err, HasSubstr("2 changed"));
  EXPECT_THAT(sh("sweep reread").err, HasSubstr("none changed"));
  output_of("sweep run s.yaml");
  EXPECT_EQ(sql("SELECT state, objective, epochs, attempts FROM trials"),
            "completed|1.0|2|1\ncompleted|2.0|2|1");
}

TEST_F(FigureSources, RereadingCarriesNothingFromOneTrialToTheNext) {
  write_sweep("metric: loss\nparameters: {x: {values: [3, 2, 1]}}",
              log_function_ + R"(for i in $(seq $x); do log $i "0.$x$i,\"gain$x\":$i"; done)");
  output_of("sweep run s.yaml");
  ASSERT_EQ(sql("SELECT count(*), count(DISTINCT name) FROM metrics"), "12|4");
  EXPECT_THAT(sh("sweep reread").err, HasSubstr("3 trials: none changed"));
}

TEST_F(FigureSources, RereadingKeepsTimesAndLeavesATrialWithACutLog) {
  write_sweep("metric: loss\nlog_limit: 8KiB\nparameters: {x: {values: [1, 9000]}}",
              log_function_ + "log 1 5; seq $x; log 2 4");
  output_of("sweep run s.yaml");
  const std::string times = sql("SELECT seconds FROM epochs");
  sql("UPDATE metric_record SET value = 77");
  EXPECT_THAT(sh("sweep reread").err, HasSubstr("cut at 'log_limit': 1"));
  EXPECT_EQ(sql("SELECT group_concat(value) FROM metrics"), "5.0,4.0,77.0,77.0");
  EXPECT_EQ(sql("SELECT seconds FROM epochs"), times);
}

}  // namespace
}  // namespace sweep::test
