#include <csignal>

#include "orchestrator/platform/process_table.h"
#include "support/project.h"

namespace sweep::test {
namespace {

// Starts three strays: processes that would outlive the trial, ignore SIGTERM and hold its output open. The
// second has its own session. The third has one too, is forked twice, and has its environment cleared. Their
// pids go in the file strays-$x.
constexpr const char* kLeaveStrays = R"(
linger='trap "" TERM; echo $$ >> strays-$0; exec sleep 1000'
sh -c "$linger" $x &
setsid sh -c "$linger" $x &
(env -i CLEANSWEEP_TEST="$CLEANSWEEP_TEST" setsid sh -c "$linger" $x &)
until [ $(cat strays-$x 2>/dev/null | wc -l) = 3 ]; do sleep 0.01; done
echo $PPID > guardian; touch ready-$x
)";

class ProcessTree : public Project {
 protected:
  void write_sweep_with_strays(const std::string& settings, const std::string& before,
                               const std::string& after) {
    write_sweep(settings, before + kLeaveStrays + after);
  }

  int count_live_strays(const std::string& point) {
    int count = 0;
    for (const std::string& pid : folder_.lines("strays-" + point)) {
      const auto process = process_info(std::stoi(pid));
      if (process && !process->is_zombie) ++count;
    }
    return count;
  }

  void signal_guardian(int signal) { ::kill(std::stoi(folder_.read("guardian")), signal); }
};

constexpr const char* kFailIfEarlierStraysLive =
    "for pid in $(cat strays-* 2>/dev/null); do [ -e /proc/$pid ] && exit 7; done";

TEST_F(ProcessTree, StraysAreKilledBeforeTheSlotIsReusedAndDoNotDelayTheTrialsEnd) {
  write_sweep_with_strays("grace: 1h\nparameters: {x: [1, 2, 3]}", kFailIfEarlierStraysLive, "");
  EXPECT_EQ(sh("sweep run s.yaml").status, 0);
  EXPECT_EQ(folder_.lines("strays-3").size(), 3);
  EXPECT_THAT(survivors(), ElementsAre());
}

TEST_F(ProcessTree, AnotherTrialsStraysAreUntouched) {
  write_sweep_with_strays("jobs: 2\nparameters: {x: [1, 2]}", "",
                          "[ $x = 1 ] && await ready-2 || await never");
  start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_sql("SELECT group_concat(state) FROM trials", "completed,running"));
  EXPECT_EQ(count_live_strays("1"), 0);
  EXPECT_EQ(count_live_strays("2"), 3);
}

TEST_F(ProcessTree, AChildThatKeepsForkingIsStillKilled) {
  write_sweep("parameters: {x: 1}",
              "setsid sh -c 'i=0; while [ $((i += 1)) -lt 2000 ]; do setsid sleep 1000 & touch ready; done' "
              "& await ready");
  output_of("sweep run s.yaml");
  EXPECT_THAT(survivors(), ElementsAre());
}

TEST_F(ProcessTree, DiesWithAKilledOrchestratorEvenWhileSuspended) {
  write_sweep_with_strays("grace: 1h\nparameters: {x: 1}", "", "await never");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_file("ready-1"));
  run.signal(SIGTSTP);
  ASSERT_TRUE(eventually([&] { return output_of("cut -d' ' -f3 /proc/$(tail -1 strays-1)/stat") == "T"; }));
  ::kill(-run.pid(), SIGKILL);
  EXPECT_TRUE(eventually([&] { return survivors().empty(); }));
}

TEST_F(ProcessTree, DiesWithAKilledGuardianAndTheSweepContinues) {
  write_sweep_with_strays("parameters: {x: [1, 2]}", kFailIfEarlierStraysLive, "[ $x = 2 ] || await never");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_file("ready-1"));
  signal_guardian(SIGKILL);
  EXPECT_EQ(run.wait().status, 1);
  EXPECT_EQ(sql("SELECT state, reason FROM trials"), "failed|signal\ncompleted|");
  EXPECT_THAT(survivors(), ElementsAre());
}

TEST_F(ProcessTree, ResumeKillsAStrayThatOutlivedOrchestratorAndGuardian) {
  write_sweep("parameters: {x: 1}",
              "[ $SWEEP_ATTEMPT = 2 ] && exit; setsid sleep 1000 & echo $! > stray; echo $PPID > guardian; "
              "touch ready; await never");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_file("ready"));
  run.signal(SIGSTOP);
  signal_guardian(SIGKILL);
  run.signal(SIGKILL);
  run.wait();
  ASSERT_TRUE(is_alive("stray"));
  output_of("sweep resume");
  EXPECT_FALSE(is_alive("stray"));
}

TEST_F(ProcessTree, ResumingACopyOfTheDatabaseKillsNothingOfTheOriginal) {
  write_sweep("parameters: {x: 1}",
              "[ $SWEEP_ATTEMPT = 2 ] && exit; echo $$ > pid; touch ready; await never");
  start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_file("ready"));
  sql(".backup copy.db");
  output_of("sweep resume --db copy.db");
  EXPECT_TRUE(is_alive("pid"));
}

TEST_F(ProcessTree, InheritsNoDescriptorsAndNoSignalSettings) {
  folder_.write("s.yaml", "command: ${x}\njobs: 2\nparameters: {x: [./fds, ./signals]}");
  folder_.write("fds", "#!/bin/sh\nexec ls /proc/self/fd");
  folder_.write("signals", "#!/usr/bin/env -S grep -hE ^Sig(Blk|Ign) /proc/self/status\n");
  output_of("exec 7> stray 900> stray; trap '' HUP CHLD QUIT; env --block-signal=USR1,TERM sweep run s.yaml");
  EXPECT_EQ(output_of("sweep logs 0 | xargs"), "0 1 2 3");  // 3 is the folder that ls reads
  EXPECT_EQ(output_of("sweep logs 1"), "SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000");
}

TEST_F(ProcessTree, GetsItsOwnGpuFromTheVisibleOnes) {
  write_sweep("jobs: 2\nparameters: {x: [1, 2]}", "echo \"$CUDA_VISIBLE_DEVICES\" > gpu-$x");
  const auto devices = [&](const std::string& variable, const std::string& options) {
    return output_of("rm -rf sweeps.db*; " + variable + " sweep run s.yaml " + options +
                     " && cat gpu-1 gpu-2 | xargs");
  };
  EXPECT_EQ(devices("CUDA_VISIBLE_DEVICES=6,7", "--set gpus=1"), "6 7");
  EXPECT_EQ(devices("CUDA_VISIBLE_DEVICES=GPU-aa,GPU-bb", "--set gpus=1"), "GPU-aa GPU-bb");
  EXPECT_EQ(devices("CUDA_VISIBLE_DEVICES=6,7", ""), "6,7 6,7");
  EXPECT_EQ(devices("", "--set gpus=0.5 --set env.CUDA_VISIBLE_DEVICES=5"), "5 5");
  EXPECT_EQ(devices("LD_LIBRARY_PATH=" + (build_folder() / "tests/bin").string(), "--set gpus=3"),
            "0,1,2 0,1,2");
  EXPECT_EQ(sh("CUDA_VISIBLE_DEVICES= sweep run s.yaml --set gpus=1").status, 3);
}

TEST_F(ProcessTree, GetsItsShareOfTheUsableCpus) {
  write_sweep("parameters: {x: 1}", "echo $OMP_NUM_THREADS $MKL_NUM_THREADS > threads");
  const auto threads = [&](const std::string& launcher) {
    return output_of("rm -rf sweeps.db*; " + launcher + " sweep run s.yaml && cat threads");
  };
  EXPECT_EQ(threads("taskset -c $(cut -d' ' -f39 /proc/self/stat)"), "1 1");
  EXPECT_EQ(threads("OMP_NUM_THREADS=5"), "5 5");
}

// The trial stops its guardian while it prints, so both pipes have data when the guardian next looks.
TEST_F(Project, LinesOnTheTwoStreamsAreReadInTheOrderOfWriting) {
  write_sweep("parameters: {x: 1}", R"sh(
    logged() { until grep -q "$1" $SWEEP_TRIAL_DIR/attempt-1.log; do sleep 0.01; done; }
    echo 'Epoch 1/2'; logged 1/2
    kill -STOP $PPID; until grep -q stopped /proc/$PPID/status; do sleep 0.01; done
    echo 'loss: 1.5' >&2; echo 'Epoch 2/2'
    kill -CONT $PPID; logged 2/2
    echo 'loss: 2.5' >&2)sh");
  output_of("sweep run s.yaml");
  EXPECT_EQ(sql("SELECT epoch, value FROM metrics"), "1|1.5\n2|2.5");
}

}  // namespace
}  // namespace sweep::test
