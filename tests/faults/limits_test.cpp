#include "support/project.h"

namespace sweep::test {
namespace {

// Fills argv[1] megabytes, then forks argv[2] children that share them. Lives argv[3] seconds.
constexpr const char* kHog = R"(
import os, sys, time
block = b"x" * (int(sys.argv[1]) * 10**6)
for _ in range(int(sys.argv[2])):
    if os.fork() == 0:
        break
time.sleep(float(sys.argv[3]))
os._exit(0)
)";

using Limits = Project;

TEST_F(Limits, TimeoutEndsEvenATrialThatTalksAndExitsZero) {
  write_sweep("timeout: 2s\nparameters: {x: [1, 2]}",
              "trap 'exit 0' TERM; while [ $x = 1 ]; do echo alive; sleep 0.05; done");
  EXPECT_THAT(sh("sweep run s.yaml").err, HasSubstr("ran past 'timeout'"));
  EXPECT_EQ(sql("SELECT state, reason FROM trials"), "failed|timeout\ncompleted|");
}

TEST_F(Limits, StallTimeoutEndsOnlyASilentTrial) {
  write_sweep("stall_timeout: 2s\njobs: 2\nparameters: {x: [1, 2]}",
              "[ $x = 1 ] && { trap 'sleep 1; touch stalled; exit' TERM; await never; }; until [ -e stalled "
              "]; do printf . >&2; sleep 0.05; done");
  EXPECT_EQ(sh("sweep run s.yaml").status, 1);
  EXPECT_EQ(sql("SELECT state, reason FROM trials"), "failed|stalled\ncompleted|");
}

TEST_F(Limits, MemoryCountsTheWholeTreeAndTheNextTrialIsUnharmed) {
  folder_.write("hog.py", kHog);
  write_sweep("memory: 150MB\nparameters: {x: [1, 2]}",
              "[ $x = 2 ] && exit; python3 hog.py 100 0 1000 & setsid python3 hog.py 100 0 1000");
  EXPECT_THAT(sh("sweep run s.yaml").err, ::testing::ContainsRegex("it reached [0-9]+ MiB, past 'memory'"));
  EXPECT_EQ(sql("SELECT state, reason, peak_rss_bytes > 150e6 FROM attempts"),
            "failed|memory|1\ncompleted||0");
  EXPECT_THAT(survivors(), ElementsAre());
}

TEST_F(Limits, MemoryCountsSharedPagesOnce) {
  folder_.write("hog.py", kHog);
  write_sweep("memory: 200MB\nparameters: {x: 1}", "exec python3 hog.py 100 4 2.5");
  output_of("sweep run s.yaml");
}

TEST_F(Limits, MemoryDoesNotCountAVforkedChildAgain) {
  write_sweep("memory: 100MB\nparameters: {x: 1}",
              "exec python3 -c 'import subprocess; block = b\"x\" * 60 * 10**6; [subprocess.run(\"true\") "
              "for _ in range(2000)]'");
  output_of("sweep run s.yaml");
}

TEST_F(Limits, TrialsThatEachLeakShowTheSamePeak) {
  folder_.write("hog.py", kHog);
  // A peak is never below the guardian's own size, which the sanitizers raise to 125 MB.
  write_sweep("parameters: {x: {min: 1, max: 8}}", "exec python3 hog.py 300 0 0");
  output_of("sweep run s.yaml");
  EXPECT_EQ(sql("SELECT count(*), min(peak_rss_bytes) > 300e6, max(peak_rss_bytes) - min(peak_rss_bytes) < "
                "2e6 FROM attempts"),
            "8|1|1");
}

TEST_F(Limits, RetriesGiveExtraAttemptsInTheSameFolder) {
  write_sweep(
      "retries: 2\nparameters: {x: [2, 9]}",
      "echo attempt $SWEEP_ATTEMPT; echo >> $SWEEP_TRIAL_DIR/n; [ $(wc -l < $SWEEP_TRIAL_DIR/n) = $x ]");
  EXPECT_EQ(sh("sweep run s.yaml").status, 1);
  EXPECT_EQ(sql("SELECT state, reason, attempts FROM trials"), "completed||2\nfailed|exit_code|3");
  EXPECT_EQ(output_of("sweep logs 1 --attempt 2 && sweep logs 1"), "attempt 2\nattempt 3");
}

TEST_F(Limits, WhenEveryTrialFailsTheSweepStopsAndShowsWhy) {
  write_sweep("parameters: {x: {min: 1, max: 100}}", "echo \"No module named 'torch'\" >&2; exit 1");
  const Result result = sh("sweep run s.yaml");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err,
              ::testing::AllOf(HasSubstr("| No module named 'torch'"), HasSubstr("5 failures in a row"),
                               HasSubstr("5 failed, 95 pending")));
}

TEST_F(Limits, AFloodLeavesABoundedLogWithItsBeginningAndEnd) {
  write_sweep("log_limit: 1MiB\nparameters: {x: 1}",
              "echo first; yes ' 40%|####    | 400/1000' | tr '\\n' '\\r' | head -c 100000000; report 1 5; "
              "echo last");
  output_of("sweep run s.yaml");
  const std::string log = folder_.read("sweeps.db.d/s/0/attempt-1.log");
  EXPECT_LE(log.size(), 1 << 20);
  EXPECT_TRUE(log.starts_with("first\n") && log.ends_with("last\n"));
  EXPECT_EQ(sql("SELECT epoch, value FROM metrics"), "1|5.0");
}

}  // namespace
}  // namespace sweep::test
