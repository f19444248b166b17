#include "support/project.h"

namespace sweep::test {
namespace {

class ByStep : public Project {
 protected:
  // The script has the function `at STEP LOSS [ACC]`.
  void write(const std::string& settings, const std::string& script) {
    write_sweep(settings, R"(at() { echo "@sweep {\"step\": $1, \"loss\": $2, \"acc\": ${3:-0}}"; })"
                          "\n" +
                              script);
  }
  Result run(const std::string& options = "") {
    Result result = sh("sweep run s.yaml " + options);
    EXPECT_EQ(result.status, 0) << result.err;
    return result;
  }
};

TEST_F(ByStep, FiguresAreStoredShownPlottedAndExported) {
  write("metric: loss\nparameters: {x: {values: [1]}}", "at 0 3; at 100 NaN; at 200 1");
  EXPECT_THAT(run().err, HasSubstr(R"(Trial 0's loss came from this line: @sweep {"step": 200)"));
  EXPECT_EQ(
      sql("SELECT sweep, trial, step, value, is_nan, seconds >= 0, source FROM steps WHERE name = 'loss'"),
      "s|0|0|3.0|0|1|line\ns|0|100||1|1|line\ns|0|200|1.0|0|1|line");
  EXPECT_EQ(sql("SELECT epoch, value, source FROM metrics WHERE name = 'loss'"), "1|1.0|line");
  EXPECT_THAT(output_of("sweep show 0 --plot"), HasSubstr("loss (NaN at step 100)"));
  EXPECT_THAT(output_of("sweep export --steps | cut -d, -f1-4"),
              StartsWith("trial,step,name,value\n0,0,loss,3"));
  EXPECT_THAT(output_of("sweep export --per-trial out && cat out/0.svg out/0-steps.csv"),
              HasSubstr(">step<"));
  output_of("sweep delete --sweep s --yes");
  EXPECT_EQ(sql("SELECT count(*) FROM step_record"), "0");
}

TEST_F(ByStep, TheBestStepScoresATrialAndGivesItsOtherMetrics) {
  write("metric: {name: loss, summary: best}\nparameters: {x: {values: [1, 2]}}",
        "if [ $x = 1 ]; then at 1 5 0.1; at 2 4 0.2; else at 1 1 0.9; at 2 8 0.3; fi");
  run();
  const std::string query =
      R"(sweep query --format csv 'SELECT trial, objective, "best.acc", "metrics.acc" FROM results ORDER BY 2' | tail -n 2)";
  const std::string ranked = "1,1,0.9,0.3\n0,4,0.2,0.2";
  EXPECT_EQ(output_of(query + " | sed 's/\\.0,/,/'"), ranked);
  EXPECT_THAT(output_of("sweep show 1"), HasSubstr("best step    1:"));
  // Both after a change of the metric, and in a fresh sweep.
  for (const std::string options : {"--accept-changes", "--sweep fresh"}) {
    run("--set 'metric={name: loss.min}' " + options);
    EXPECT_EQ(output_of(query + " | sed 's/\\.0,/,/'"), ranked);
  }
}

TEST_F(ByStep, HyperbandCountsReportsOrSteps) {
  const std::string trial = "at 100 $x; at 200 $x; at 300 $x; if [ $x = 9 ]; then await never; fi; at 400 $x";
  write("metric: loss\nearly_terminate: {type: hyperband, min_iter: 2}\nparameters: {x: {values: [1, 9]}}",
        trial);
  EXPECT_THAT(run().err, HasSubstr("or better by report 2"));
  EXPECT_EQ(sql("SELECT state, epochs, (SELECT max(step) FROM steps WHERE trial = 1 AND name = 'loss') FROM "
                "trials WHERE trial = 1"),
            "pruned|1|200");
  EXPECT_THAT(output_of("sweep top --pruned --format csv"), HasSubstr("\n1,9"));

  // The second run knows the first trial's steps only from the database.
  const std::string by_step = "--sweep b --set early_terminate.unit=step --set early_terminate.min_iter=250";
  run(by_step + " --set run_cap=1");
  EXPECT_THAT(run(by_step).err, HasSubstr("or better by step 250"));
}

TEST_F(ByStep, BatchesWithinEpochsPruneNothingUnlessAskedTo) {
  write("metric: loss\nearly_terminate: {type: patience, patience: 2}\nparameters: {x: {values: [1, 2]}}",
        "for e in 1 2 3 4; do for s in 1 2 3 4; do at $e$s 7; done; report $e -$e; done");
  run();
  EXPECT_EQ(sql("SELECT DISTINCT state FROM trials"), "completed");
  run("--sweep b --set early_terminate.unit=report");
  EXPECT_EQ(sql("SELECT DISTINCT state FROM trials WHERE sweep = 'b'"), "pruned");
}

TEST_F(ByStep, APrunerThatCannotFireSaysSoAfterTheFirstTrial) {
  write("metric: loss\nearly_terminate: {type: hyperband, min_iter: 500}\nparameters: {x: {values: [1]}}",
        "at 500 2; at 1000 1");
  EXPECT_THAT(run().err, HasSubstr("it first checks at report 500, and 'loss' ended at report 2; lower "
                                   "'min_iter', or set 'unit: step'"));
  EXPECT_THAT(run("--sweep b --set early_terminate.unit=step").err, HasNoWarning());
  write("metric: loss\nearly_terminate: {type: median, unit: step}\nparameters: {x: {values: [1]}}",
        "report 1 1; report 2 1");
  EXPECT_THAT(run("--sweep c").err, HasSubstr("counts steps, but 'loss' came with none"));
}

TEST_F(ByStep, ALaterAttemptKeepsTheStepsBeforeItsFirst) {
  write("metric: {name: loss, summary: best}\nretries: 1\nparameters: {x: {values: [1]}}",
        "if [ $SWEEP_ATTEMPT = 1 ]; then at 1 2; at 2 1; at 3 0; exit 1; fi; at 2 5");
  run();
  EXPECT_EQ(sql("SELECT step, value FROM steps WHERE name = 'loss'"), "1|2.0\n2|5.0");
  EXPECT_EQ(sql("SELECT objective FROM trials"), "2.0");
}

TEST_F(ByStep, TheDoctorTimesStepsInWindows) {
  std::string log;
  for (int line = 0, second = 0; line < 100; ++line, second += line <= 60 ? 10 : 30) {
    log += "2031-04-05 10:" + std::to_string(100 + second / 60).substr(1) + ":" +
           std::to_string(100 + second % 60).substr(1) + ",000 step " + std::to_string(10 * line) +
           " loss: 0.5\n";
  }
  folder_.write("log", log);
  EXPECT_THAT(output_of("sweep doctor --log log"),
              HasSubstr("slower from step 601 (3.00s against 1.00s a step)"));
}

TEST_F(ByStep, ReadShowsStepsAndTheLineBehindEachFigure) {
  folder_.write("log",
                "starting\n\nEpoch 1 loss: 0.9\nstep 5 acc: 0.1\nEpoch 2 loss: 0.8\nlatency_ms: 1.5\nbye\n");
  EXPECT_EQ(output_of("sweep read log --explain --format csv"),
            "line,epoch,step,name,value,source,text\n3,1,,loss,0.9,output,Epoch 1 loss: "
            "0.9\n4,2,5,acc,0.1,output,step 5 acc: 0.1\n"
            "5,2,,loss,0.8,output,Epoch 2 loss: 0.8\n6,2,,latency_ms,1.5,output,latency_ms: 1.5");
  folder_.write("log", "step 5 loss: 0.9\nstep 6 loss: 0.8\n");
  EXPECT_EQ(field(json_of("sweep read log").items().at(0).fields(), "steps").items().size(), 2);
}

TEST_F(ByStep, MetricsThatCountOtherStepsAreMatchedToTheBestByTime) {
  write_sweep("metric: {name: loss, summary: best}\nparameters: {x: [1]}", R"(
at() { echo "@sweep {\"step\": $1, \"$2\": $3}"; }
at 1 rate 0.9; at 500 rate 0.5; at 1 loss 1
until sweep query 'SELECT name FROM steps' | grep -q loss; do sleep 0.02; done
at 1000 rate 0.1; at 2 loss 8)");
  run();
  EXPECT_THAT(output_of(R"(sweep query --format csv 'SELECT "best.rate" FROM results')"), HasSubstr("0.5"));
}

}  // namespace
}  // namespace sweep::test
