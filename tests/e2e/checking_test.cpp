#include <csignal>

#include "support/project.h"

namespace sweep::test {
namespace {

using ::testing::AllOf;

class Checking : public Project {
 protected:
  // Returns the JSON's problems and warnings, each on a line.
  std::string check(const std::string& settings, const std::string& script, int status,
                    const std::string& options = "") {
    write_sweep(settings, script);
    const Result result = sh("sweep check s.yaml --format json " + options + " > check.json");
    EXPECT_EQ(result.status, status) << result.err << folder_.read("check.json");
    EXPECT_FALSE(folder_.has("sweeps.db"));
    EXPECT_THAT(survivors(), ElementsAre());
    return from_json("[*j['problems'], *j['warnings']]");
  }
  std::string from_json(const std::string& items) {
    return output_of("python3 -c \"import json; j = json.load(open('check.json')); print(*" + items +
                     ", sep='\\n')\"");
  }
};

TEST_F(Checking, StopsTwoPointsAtTheirFirstReportsAndEstimatesTheTime) {
  EXPECT_EQ(check("metric: loss\nparameters: {x: [1, 2, 3], epochs: 100}",
                  R"(echo "@sweep {\"epoch\": 1, \"seconds\": 60, \"loss\": $x}"; await never)", 0),
            "");
  EXPECT_EQ(folder_.lines("started").size(), 2);
  EXPECT_EQ(from_json("[j['ok'], j['metrics'], j['points_differ'], round(j['sweep_seconds'], -2)]"),
            "True\n['loss']\nTrue\n18000.0");
  EXPECT_THAT(output_of("sweep check s.yaml"),
              AllOf(HasSubstr("--x=1 --epochs=100"), HasSubstr("loss, from this line: @sweep"),
                    HasSubstr("the 3 trials take about 5h")));
}

TEST_F(Checking, FindsParametersThatDoNotArriveButNotAPlateau) {
  EXPECT_THAT(check("metric: loss\nparameters: {x: [1, 2]}", "report 1 0.$SWEEP_SEED; await never", 1),
              HasSubstr("identical figures, although they differ in 'x'"));
  EXPECT_THAT(check("metric: loss\nparameters: {x: [1, 2]}", "report 1 0", 0), HasSubstr("may be a plateau"));
  EXPECT_THAT(check("metric: loss\nparameters: {epochs: [1, 2]}", "report 1 0.1234; await never", 0),
              HasSubstr("only later"));
}

TEST_F(Checking, FindsAFailureAndAMetricThatIsNotReported) {
  EXPECT_THAT(check("metric: loss\nparameters: {x: [1, 2]}", "echo 'no such flag' >&2; exit 2", 1),
              HasSubstr("exited with status 2: no such flag"));
  const std::string script = "report 1 $x; report 2 $x; await never; echo test_acc";
  EXPECT_THAT(check("metric: lloss\nparameters: {x: [1, 2]}", script, 1), HasSubstr("did you mean 'loss'"));
  EXPECT_THAT(check("metric: test_acc\nparameters: {x: [1, 2]}", script, 0),
              HasSubstr("cannot tell whether"));
  EXPECT_THAT(check("metric: loss\nparameters: {x: 1}", "await never", 1, "--timeout 0"),
              HasSubstr("raise --timeout"));
}

TEST_F(Checking, WaitsForAStepAfterTheFirst) {
  EXPECT_EQ(
      check(
          "metric: loss\njobs: 2\nparameters: {x: [1, 2]}",
          R"(echo '@sweep {"step": 0, "loss": 2.3026}'; echo "@sweep {\"step\": 50, \"loss\": $x}"; await never)",
          0),
      "");
}

TEST_F(Checking, LeavesNothingBehindWhenInterrupted) {
  write_sweep("metric: loss\nparameters: {x: [1, 2]}",
              "echo $SWEEP_TRIAL_DIR > dir; touch ready; await never");
  Job& job = start("sweep check s.yaml");
  ASSERT_TRUE(wait_for_file("ready"));
  job.signal(SIGINT);
  EXPECT_EQ(job.wait().status, 128 + SIGINT);
  EXPECT_FALSE(fs::exists(folder_.lines("dir").at(0)));
  EXPECT_EQ(folder_.lines("started").size(), 1);
}

class IdenticalResults : public Project {
 protected:
  // The script has the second parameter's value in $y.
  std::string warnings_after(const std::string& parameters, const std::string& script,
                             const std::string& settings = "") {
    write_sweep(settings + "metric: loss\nparameters: " + parameters, "y=${2#*=}; " + script);
    output_of("rm -rf sweeps.db*; sweep run s.yaml");
    return field(json_of("sweep status").fields(), "warnings").json();
  }
};

TEST_F(IdenticalResults, AtAllPointsAreFlaggedWhateverTheTimes) {
  EXPECT_THAT(warnings_after("{x: [1, 2], y: [1, 2]}",
                             R"(report 1 0.9312; echo "@sweep {\"epoch\": 1, \"epoch_time\": $$}")"),
              HasSubstr("Trials 0-3 have identical results at different points"));
}

TEST_F(IdenticalResults, NameAParameterThatNeverChangesAnything) {
  EXPECT_THAT(warnings_after("{x: [1, 2], y: [1, 2, 3]}", "report 1 $x"),
              AllOf(HasSubstr("'y' has changed nothing:"), Not(HasSubstr("'x'"))));
  EXPECT_EQ(warnings_after("{x: [0, 2], y: [1, 2, 3]}", "report 1 $((x * y))"), "[]");
}

TEST_F(IdenticalResults, NameTwoChoicesThatTrainAlike) {
  EXPECT_THAT(
      warnings_after("{x: [sgd, adam, lamb]}", "report 1 9; [ $x = sgd ] && report 2 1 || report 2 2"),
      HasSubstr(
          "Trials 1 and 2 have identical curves, although 'x' is 'adam' in one and 'lamb' in the other"));
}

TEST_F(IdenticalResults, OnAPlateauAreNotFlagged) {
  for (const char* script :
       {"report 1 0", "report 1 $((x < 4 ? 0 : x))", "report 1 9; report 2 $((x < 4 ? 4 : x)).125"})
    EXPECT_EQ(warnings_after("{x: [1, 2, 3, 4, 5]}", script), "[]") << script;
}

TEST_F(IdenticalResults, AreSaidDuringTheRun) {
  write_sweep("metric: loss\nparameters: {x: [1, 2], y: [1, 2]}", "[ $x = 1 ] || await go; report 1 0.9312");
  Job& run = start("sweep run s.yaml");
  EXPECT_TRUE(eventually([&] { return run.has_printed("'y' has changed nothing so far"); }));
  folder_.write("go", "");
  EXPECT_THAT(run.wait().err, HasSubstr("do not seem to reach the script"));
}

TEST_F(IdenticalResults, ShareTheirListWithAPrunerThatCannotFire) {
  EXPECT_THAT(
      warnings_after("{x: [1, 2]}", "report 1 $x", "early_terminate: {type: hyperband, min_iter: 5}\n"),
      HasSubstr("cannot prune"));
  EXPECT_THAT(output_of("sweep reread; sweep resume; sweep status"), HasSubstr("cannot prune"));
  EXPECT_THAT(output_of("sweep resume --set early_terminate.min_iter=1; sweep status"),
              Not(HasSubstr("cannot prune")));
}

}  // namespace
}  // namespace sweep::test
