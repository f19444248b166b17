// What one trial prints or breaks must not stop the others.

#include "support/project.h"

namespace sweep::test {
namespace {

using ::testing::AllOf;
using Isolation = Project;

constexpr const char* kNoSpace = "{ echo 'OSError: [Errno 28] No space left on device' >&2; exit 1; }";

TEST_F(Isolation, TrialsThatRunOutOfSpaceElsewhereFailAlone) {
  write_sweep("parameters: {x: {min: 1, max: 9}}", std::string("[ $((x % 3)) = 0 ] || ") + kNoSpace);
  EXPECT_EQ(sh("sweep run s.yaml").status, 1);
  EXPECT_EQ(sql("SELECT state, count(*) FROM trials GROUP BY state"), "completed|3\nfailed|6");
}

TEST_F(Isolation, ThreeInARowThatRunOutOfSpaceStopTheSweep) {
  write_sweep("retries: 3\nparameters: {x: {min: 1, max: 9}}",
              std::string("[ $x = 1 -o -e fixed ] || ") + kNoSpace);
  const Result result = sh("sweep run s.yaml");
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.err, AllOf(HasSubstr("3 in a row failed with: OSError"), HasSubstr("--retry-failed")));
  EXPECT_EQ(sql("SELECT count(*) FROM trials"), "4");
  output_of("touch fixed && sweep resume --retry-failed");
}

TEST_F(Isolation, ATrialThatSpoilsItsFolderFailsAlone) {
  drop_privileges();
  write_sweep("retries: 1\nparameters: {x: [1, 2, 3, 4]}", R"(d=$SWEEP_TRIAL_DIR
    case $x in 1) chmod a-w $d;; 2) rm -r $d; touch $d;; 3) mkfifo $d/attempt-2.log;; 4) exit;; esac; exit 1)");
  const Result result = sh("sweep run s.yaml");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("its own folder cannot be written to"));
  EXPECT_EQ(sql("SELECT group_concat(coalesce(reason, state)) FROM trials"), "spawn,spawn,spawn,completed");
  output_of("sweep delete --sweep s");
}

TEST_F(Isolation, ALogThatPassesTheLimitOnFileSizesIsCut) {
  write_sweep("metric: loss\nparameters: {x: [1, 2]}",
              "[ $x = 2 ] || yes text | head -c 3000000; report 1 $x");
  const Result result = sh("ulimit -f 2000; sweep run s.yaml");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.err, HasSubstr("its log ends early"));
}

TEST_F(Isolation, OneKindOfWarningDoesNotHideAnother) {
  write_sweep("parameters: {x: {min: 1, max: 13}}", R"(echo "@sweep {oops $x"; echo '@sweep {"epoch": -1}'
    [ $x = 13 ] && echo '@sweep {"loss": 1}' >&2; exit 0)");
  EXPECT_EQ(
      output_of(
          "sweep run s.yaml 2> err > /dev/null; for w in 'not a JSON' 'must be a number' 'standard error'; "
          "do grep -c \"warning.*$w\" err; done"),
      "3\n1\n1");
}

TEST_F(Isolation, TheSoftLimitOnOpenFilesIsRaisedAndTheHardOneLowersTheJobs) {
  write_sweep("jobs: 50\nparameters: {x: {min: 1, max: 50}}", "sleep 0.2");
  EXPECT_THAT(sh("ulimit -Sn 40; sweep run s.yaml").err,
              AllOf(HasSubstr("50 at a time"), HasSubstr("50 completed")));
  EXPECT_THAT(
      sh("ulimit -n 40; sweep run s.yaml --sweep hard").err,
      AllOf(HasSubstr("of the 50 jobs fit within the limit on open files"), HasSubstr("50 completed")));
}

}  // namespace
}  // namespace sweep::test
