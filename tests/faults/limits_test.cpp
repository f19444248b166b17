#include <csignal>

#include "orchestrator/platform/process_table.h"
#include "support/project.h"

namespace sweep::test {
namespace {

// Allocates argv[1] megabytes, forks argv[2] children that share them, and exits after argv[3] seconds.
constexpr const char* kMemoryHog = R"(
import os, sys, time
block = b"x" * (int(sys.argv[1]) * 10**6)
for _ in range(int(sys.argv[2])):
    if os.fork() == 0:
        break
time.sleep(float(sys.argv[3]))
os._exit(0)
)";

using Limits = Project;

TEST_F(Limits, TimeoutEndsEvenATrialThatPrintsAndExitsZero) {
  Result result;
  EXPECT_TRUE(passes_with_some_limit([&](Seconds limit) {
    write_sweep("timeout: " + std::to_string(limit) + "s\nparameters: {x: [1, 2]}",
                "trap 'exit 0' TERM; while [ $x = 1 ]; do echo alive; sleep 0.05; done");
    result = sh("rm -rf sweeps.db*; sweep run s.yaml");
    return sql("SELECT state, reason, exit_code FROM attempts") == "failed|timeout|0\ncompleted||0";
  })) << result.err;
  EXPECT_THAT(result.err, HasSubstr("ran past 'timeout'"));
}

TEST_F(Limits, TimeSpentSuspendedDoesNotCountForTheTimeout) {
  write_sweep("timeout: 1s\nparameters: {x: 1}", "await never");
  const Seconds began = monotonic_seconds();
  Job& run = start("sweep run s.yaml");
  // On an overloaded machine the timeout can come first. The bounds below hold then too.
  ASSERT_TRUE(eventually([&] { return folder_.has("started") || run.has_exited(); }));
  run.signal(SIGTSTP);
  ASSERT_TRUE(eventually([&] { return run.has_exited() || process_info(run.pid()).value().is_suspended; }));
  const Seconds pause = hold_pause(began);
  run.signal(SIGCONT);
  EXPECT_EQ(run.wait().status, 1);
  const Seconds time_outside_pause = monotonic_seconds() - began - pause;
  EXPECT_EQ(sql("SELECT state, reason FROM trials"), "failed|timeout");
  EXPECT_THAT(std::stod(sql("SELECT seconds FROM trials")),
              ::testing::AllOf(::testing::Ge(1), ::testing::Le(time_outside_pause)));
}

TEST_F(Limits, StallTimeoutEndsOnlyASilentTrial) {
  Result result;
  EXPECT_TRUE(passes_with_some_limit([&](Seconds limit) {
    // The second trial keeps printing for twice the limit.
    const std::string dots = std::to_string(static_cast<int>(2 * limit / 0.05));
    write_sweep("stall_timeout: " + std::to_string(limit) + "s\njobs: 2\nparameters: {x: [1, 2]}",
                "[ $x = 1 ] && await never; for i in $(seq " + dots + "); do printf . >&2; sleep 0.05; done");
    result = sh("rm -rf sweeps.db*; sweep run s.yaml");
    return sql("SELECT state, reason FROM trials") == "failed|stalled\ncompleted|";
  })) << result.err;
  EXPECT_EQ(result.status, 1);
}

TEST_F(Limits, MemoryCountsTheWholeTreeAndTheNextTrialIsUnaffected) {
  folder_.write("hog.py", kMemoryHog);
  write_sweep("memory: 150MB\nparameters: {x: [1, 2]}",
              "[ $x = 2 ] && exit; python3 hog.py 100 0 1000 & setsid python3 hog.py 100 0 1000");
  EXPECT_THAT(sh("sweep run s.yaml").err, ::testing::ContainsRegex("it reached [0-9]+ MiB, past 'memory'"));
  EXPECT_EQ(sql("SELECT state, reason, peak_rss_bytes > 150e6 FROM attempts"),
            "failed|memory|1\ncompleted||0");
  EXPECT_THAT(survivors(), ElementsAre());
}

TEST_F(Limits, MemoryCountsSharedPagesOnce) {
  folder_.write("hog.py", kMemoryHog);
  // The trial lives for longer than the longest interval between memory checks, which is 2 s.
  write_sweep("memory: 200MB\nparameters: {x: 1}", "exec python3 hog.py 100 4 2.5");
  output_of("sweep run s.yaml");
}

TEST_F(Limits, OnAnOldKernelSharedPagesCountOnceAndTheSweepIsLocked) {
  folder_.write("hog.py", kMemoryHog);
  write_sweep("memory: 200MB\nparameters: {x: 1}",
              "await go; (setsid sleep 1000 &); exec python3 hog.py 100 4 2.5");
  const std::string old_kernel = "env ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=" +
                                 (build_folder() / "tests/bin/libfake_old_kernel.so").string();
  Job& run = start(old_kernel + " sweep run s.yaml");
  ASSERT_TRUE(eventually([&] { return folder_.has("started") || run.has_exited(); }));
  // /proc/locks names the kind of lock, and the file's inode.
  EXPECT_THAT(output_of("grep \":$(stat -c %i sweeps.db.d/s/runner.lock) \" /proc/locks"),
              HasSubstr("POSIX"));
  EXPECT_THAT(sh(old_kernel + " sweep resume").err, HasSubstr("is being run by"));
  folder_.write("go", "");
  EXPECT_EQ(run.wait().status, 0) << run.err();
  EXPECT_THAT(survivors(), ElementsAre());
}

TEST_F(Limits, MemoryDoesNotCountAVforkedChildAgain) {
  write_sweep("memory: 100MB\nparameters: {x: 1}",
              "exec python3 -c 'import subprocess; block = b\"x\" * 60 * 10**6; [subprocess.run(\"true\") "
              "for _ in range(2000)]'");
  output_of("sweep run s.yaml");
}

TEST_F(Limits, TrialsThatEachLeakShowTheSamePeak) {
  folder_.write("hog.py", kMemoryHog);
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

TEST_F(Limits, HugeOutputLeavesABoundedLogWithItsBeginningAndEnd) {
  write_sweep("log_limit: 1MiB\nparameters: {x: 1}",
              "echo first; yes ' 40%|####    | 400/1000' | tr '\\n' '\\r' | head -c 10000000; report 1 5; "
              "echo last");
  output_of("sweep run s.yaml");
  const std::string log = folder_.read("sweeps.db.d/s/0/attempt-1.log");
  EXPECT_LE(log.size(), 1 << 20);
  EXPECT_TRUE(log.starts_with("first\n") && log.ends_with("last\n"));
  EXPECT_EQ(sql("SELECT epoch, value FROM metrics"), "1|5.0");
}

}  // namespace
}  // namespace sweep::test
