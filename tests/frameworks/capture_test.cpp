#include <fmt/format.h>

#include "frameworks/offline.h"

namespace sweep::test {
namespace {

// Unedited scripts that log to real libraries. In each sweep, trial 0 learns for four epochs, and trial 1
// learns nothing and would run for hours.
class Capture : public Offline {
 protected:
  Capture() : Offline("capture") {}

  // Returns what it printed.
  std::string run(const std::string& script, const std::string& options = "") {
    const Result result =
        sh(offline(fmt::format("sweep run sweep.yaml --set program={} {}", script, options)));
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.err, Not(HasSubstr("cannot capture")));
    return result.err;
  }

  void expect_second_trial_pruned() {
    EXPECT_EQ(sql("SELECT DISTINCT trial, state FROM trials ORDER BY 1"), "0|completed\n1|pruned");
  }

  // Returns "A|B": how many values the library recorded for trial 0, and how many of those we stored by step.
  std::string compare_with_record(const std::string& kind, const std::string& sweep = "sweep") {
    folder_.write("recorded.json",
                  output_of(fmt::format("python recorded.py {} sweeps.db.d/{}/0", kind, sweep)));
    return sql(fmt::format(R"(SELECT count(*), count(s.value) FROM json_each(readfile('recorded.json')) AS r
        LEFT JOIN steps AS s ON sweep = '{}' AND trial = 0 AND name = r.value ->> 0 AND step = r.value ->> 1
          AND abs(s.value - (r.value ->> 2)) <= 1e-7 * abs(s.value))",
                           sweep));
  }

  std::string curve(const std::string& name, const std::string& sweep = "sweep") {
    return sql(
        fmt::format("SELECT group_concat(epoch || ':' || round(value, 5) || ':' || source, ' ') FROM metrics "
                    "WHERE trial = 0 AND name = '{}' AND sweep = '{}'",
                    name, sweep));
  }
};

TEST_F(Capture, WandbRunsWithoutALoginAndBeatsTheRoundedOutput) {
  const std::string printed = run("wandb_trial.py");
  expect_second_trial_pruned();
  EXPECT_THAT(printed, HasSubstr("W&B has no login"));
  EXPECT_THAT(printed, HasSubstr("Trial 0's val/loss came from wandb.log, called at wandb_trial.py:11"));
  EXPECT_EQ(compare_with_record("wandb"), "16|16");
  EXPECT_EQ(curve("val/loss"), "1:0.33333:wandb 2:0.32258:wandb 3:0.3125:wandb 4:0.30303:wandb");
  EXPECT_EQ(curve("train.loss"), "1:2.33333:wandb 2:2.32258:wandb 3:2.3125:wandb 4:2.30303:wandb");
  EXPECT_EQ(curve("accuracy"), "1:0.5:output 2:0.5:output 3:0.5:output 4:0.5:output");
  EXPECT_EQ(curve("test/score"), "4:0.12346:wandb");
  EXPECT_THAT(output_of("sweep logs 0"), Not(HasSubstr("sweep-capture")));
  EXPECT_THAT(sh("sweep reread").err, HasSubstr("none changed"));
}

TEST_F(Capture, MlflowColdAndWarm) {
  run("mlflow_trial.py");
  run("mlflow_trial.py", "--sweep warm --set preload=mlflow");
  expect_second_trial_pruned();
  EXPECT_EQ(sql("SELECT DISTINCT sweep, warm FROM attempts ORDER BY 1"), "sweep|0\nwarm|1");
  EXPECT_EQ(compare_with_record("mlflow"), "12|12");
  EXPECT_EQ(compare_with_record("mlflow", "warm"), "12|12");
}

TEST_F(Capture, PyTorchsWriterWarm) {
  run("writer_trial.py", "--set preload=torch.utils.tensorboard");
  expect_second_trial_pruned();
  EXPECT_EQ(compare_with_record("events"), "16|16");
}

TEST_F(Capture, FourTrialsThatShareOneRunsFolderKeepTheirOwnFigures) {
  run("writer_trial.py",
      "-j 4 --set env.WRITER=tensorboardX --set 'env.RUNS=${workdir}/runs' --set zip= "
      "--set 'parameters={lr: {values: [1, 2, 3, 4]}, epochs: {value: 50}}'");
  EXPECT_EQ(
      sql("SELECT count(*), sum(value = 1.0 / (3 + (trial + 1) * step)) FROM steps WHERE name = 'val/loss'"),
      "200|200");
}

TEST_F(Capture, EventFilesGiveTheSameAsTheHook) {
  run("writer_trial.py",
      "--set env.WRITER=tensorboardX --set capture=off --set metric_files=runs --set run_cap=1");
  EXPECT_EQ(compare_with_record("events"), "16|16");
  EXPECT_EQ(sql("SELECT DISTINCT source FROM steps"), "file");
}

TEST_F(Capture, TfSummaryKeepsTwoWritersApart) {
  run("tf_summary_trial.py", "--set preload=tensorflow --set metric_files=runs");
  expect_second_trial_pruned();
  EXPECT_EQ(
      sql("SELECT name, source, count(*), round(min(value), 5) FROM steps WHERE trial = 0 GROUP BY 1, 2"),
      "accuracy|tensorboard|4|0.75\nin_graph|file|4|1.0\ntest/accuracy|tensorboard|4|0.5\nval/"
      "loss|tensorboard|4|0.30303");
}

TEST_F(Capture, SilentKerasWithMlflowsAutologging) {
  run("autolog_trial.py", "--set metric.name=val_loss --set 'preload=[tensorflow, keras]'");
  expect_second_trial_pruned();
  folder_.write("recorded.json", output_of("python recorded.py mlflow sweeps.db.d/sweep/0"));
  EXPECT_EQ(
      sql(R"(SELECT count(*), count(m.value) FROM json_each(readfile('recorded.json')) AS r LEFT JOIN metrics AS m
                   ON trial = 0 AND name = r.value ->> 0 AND epoch = 1 + (r.value ->> 1) AND abs(m.value - (r.value ->> 2)) < 1e-12
                   WHERE r.value ->> 0 IN ('loss', 'val_loss'))"),
      "8|8");
  EXPECT_EQ(sql("SELECT epochs FROM trials WHERE trial = 0"), "4");
}

TEST_F(Capture, LightningWithItsRichBarGivesEveryEpoch) {
  const std::string printed = run("rich_bar_trial.py", "--set preload=lightning");
  expect_second_trial_pruned();
  EXPECT_EQ(compare_with_record("csv"), "13|12");  // the test's value is kept apart
  EXPECT_THAT(printed, HasSubstr("set 'metric' to final_val/loss"));
  EXPECT_EQ(sql("SELECT epochs, objective < 5 FROM trials WHERE trial = 0"), "4|1");
  EXPECT_EQ(sql("SELECT name, count(*), min(value) > 5 FROM metrics WHERE trial = 0 AND name LIKE "
                "'%val/loss' GROUP BY 1"),
            "final_val/loss|1|1\nval/loss|4|0");
}

TEST_F(Capture, TheTrainerEvaluatingByStepsIsPrunedWithinItsEpoch) {
  run("trainer_trial.py", "--set metric.name=eval_loss --set preload=transformers.trainer");
  expect_second_trial_pruned();
  const std::string counts = compare_with_record("trainer_state");
  EXPECT_EQ(counts, "45|45");
  EXPECT_EQ(sql("SELECT max(step), max(epochs) FROM steps JOIN trials USING (trial) WHERE trial = 1 AND name "
                "= 'eval_loss'"),
            "6|1");
  EXPECT_EQ(sql("SELECT objective = value FROM trials JOIN steps USING (trial) WHERE trial = 0 AND name = "
                "'eval_loss' AND step = 8"),
            "1");
  EXPECT_EQ(
      sql("SELECT count(*) FROM metrics WHERE trial = 0 AND name IN ('final_eval_loss', 'final_eval/loss')"),
      "2");
}

TEST_F(Capture, OnlyRankZeroCounts) {
  run("ranks_trial.py", "--set run_cap=1 --set early_terminate=");
  EXPECT_EQ(sql("SELECT name, sum(value) FROM steps GROUP BY 1"), "rank0|3.0\nval/loss|3.0");
}

TEST_F(Capture, WandbIsCapturedEvenWhenDisabled) {
  run("wandb_trial.py", "--set env.WANDB_MODE=disabled --set run_cap=1");
  EXPECT_EQ(curve("val/loss"), "1:0.33333:wandb 2:0.32258:wandb 3:0.3125:wandb 4:0.30303:wandb");
}

TEST_F(Capture, MlflowsRunsAreFoldsAndItsNumbersMayBeText) {
  run("mlflow_folds_trial.py", "--set run_cap=1 --set early_terminate= --set metric.folds=mean");
  EXPECT_EQ(sql("SELECT objective, epochs FROM trials"), "2.0|3");
}

}  // namespace
}  // namespace sweep::test
