#include "cluster/cluster.h"

namespace sweep::test {
namespace {

class Interruptions : public Cluster {
 protected:
  // Interrupts a running trial with the shell command `line`, which may use $job and $node. The sweep has no
  // retries, so the trial can only complete if it was recorded as interrupted, not as failed.
  void expect_restart_after(const std::string& line, const std::string& reason,
                            const std::string& settings = kOnSlurm) {
    write_checkpointing_sweep(settings);
    Job& run = start("sweep run s.yaml");
    ASSERT_TRUE(wait_for_first_epoch());
    output_of("job=" + job_of(0) + " node=" + sql("SELECT host FROM attempts") + "; " + line);
    const Result result = run.wait();
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(sql("SELECT state, reason FROM attempts"), "interrupted|" + reason + "\ncompleted|");
    EXPECT_EQ(folder_.lines("started").size(), 2);
    EXPECT_THAT(queue(), Not(HasSubstr("PENDING")));
  }

  void expect_checkpoint_kept() {
    EXPECT_EQ(sql("SELECT epoch, attempt FROM epochs"), "1|1\n2|1\n3|2");
    EXPECT_EQ(folder_.lines("signals").size(), 1);
  }
};

TEST_F(Interruptions, AnExternalScancel) {
  expect_restart_after("scancel $job", "cancelled");
  expect_checkpoint_kept();
}

TEST_F(Interruptions, AUsersSignalArrivesOnce) {
  write_sweep(kOnSlurm + "parameters: {x: 1}",
              "exec python3 -c \"import signal as s; s.pthread_sigmask(0, [10, 12]); print('@sweep {epoch: "
              "1, loss: 0}')\n"
              "while s.sigwait([10, 12]) == 10: print(file=open('signals', 'a'), flush=True)\"");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_first_epoch());
  output_of("scancel --batch --signal=USR1 1");
  ASSERT_TRUE(wait_for_file("signals"));
  output_of("scancel --batch --signal=USR2 1");
  EXPECT_EQ(run.wait().status, 0);
  EXPECT_EQ(folder_.lines("signals").size(), 1);
}

TEST_F(Interruptions, Preemption) {
  expect_restart_after("srun -p urgent -N2 -c2 true", "preempted");
  expect_checkpoint_kept();
}

TEST_F(Interruptions, ARequeue) {
  expect_restart_after("scontrol requeue $job", "preempted",
                       "executor: slurm\nslurm: {poll: 1s, options: --requeue}\n");
  expect_checkpoint_kept();
}

TEST_F(Interruptions, TheJobsTimeLimit) {
  expect_restart_after("scontrol update job=$job EndTime=now+1seconds", "time_limit",
                       "executor: slurm\nslurm: {poll: 1s, time: 1h}\n");
  expect_checkpoint_kept();
}

TEST_F(Interruptions, ANodeThatStops) {
  expect_restart_after("slurm-daemon stop $node", "node_failure");
  EXPECT_EQ(sql("SELECT count(DISTINCT host) FROM attempts"), "2");
}

TEST_F(Interruptions, TheAllocationsTimeLimitLeavesTheSweepResumable) {
  write_checkpointing_sweep();
  output_of("sbatch -t 60 --wrap 'exec sweep run s.yaml'");
  ASSERT_TRUE(wait_for_first_epoch());
  output_of("scontrol update job=1 EndTime=now+1seconds");
  ASSERT_TRUE(wait_for_queue(""));
  EXPECT_EQ(sql("SELECT state, reason FROM trials"), "interrupted|time_limit") << folder_.read("slurm-1.out");
  output_of("sweep resume");
  EXPECT_EQ(sql("SELECT DISTINCT epoch FROM epochs"), "1\n2\n3");
}

TEST_F(Interruptions, TheControllerRestarts) {
  write_sweep(kOnSlurm + "jobs: 2\nparameters: {x: [0, 1, 2]}", "report 1 1; await go$x");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_sql("SELECT count(*) FROM epochs", "2"));
  output_of("slurm-daemon stop slurmctld; touch go0");
  ASSERT_TRUE(wait_for_sql("SELECT state FROM trials", "completed\nrunning\nqueued"));
  ASSERT_TRUE(eventually([&] { return run.has_printed("submissions pause"); }));
  output_of("slurm-daemon start slurmctld");
  ASSERT_TRUE(wait_for_sql("SELECT count(*) FROM epochs", "3"));
  output_of("touch go1 go2");
  const Result result = run.wait();
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, HasSubstr("Unable to contact slurm controller"));
  EXPECT_EQ(sql("SELECT state, count(*) FROM attempts GROUP BY 1"), "completed|3");
  EXPECT_EQ(submitted_job_count(), "3");
}

TEST_F(Interruptions, TheControllerRestartsUnderSteps) {
  write_sweep(kOnSlurm + "parameters: {x: [0, 1]}", "report 1 1; await go");
  output_of("sbatch -o out --wrap 'exec sweep run s.yaml'");
  ASSERT_TRUE(wait_for_sql("SELECT count(*) FROM epochs", "1"));
  output_of("slurm-daemon stop slurmctld; touch go");
  ASSERT_TRUE(eventually([&] { return folder_.read("out").find("so we pause") != std::string::npos; }));
  output_of("slurm-daemon start slurmctld");
  EXPECT_TRUE(wait_for_sql("SELECT state FROM attempts", "completed\ncompleted"));
}

TEST_F(Interruptions, ADrainedPartitionOnlyPausesSubmissions) {
  write_sweep(kOnSlurm + "parameters: {x: [0, 1]}", "report 1 1; scontrol update partition=main state=drain");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(eventually([&] { return run.has_printed("inactive or drain"); }));
  output_of("scontrol update partition=main state=up");
  EXPECT_EQ(run.wait().status, 0);
  EXPECT_EQ(sql("SELECT state FROM attempts"), "completed\ncompleted");
}

// The timeout runs on the same clock, which Limits.TimeSpentSuspendedDoesNotCountForTheTimeout shows.
TEST_F(Interruptions, SuspensionStopsTheTrialsClock) {
  write_sweep(kOnSlurm + "parameters: {x: 1}", "echo $$ > pid; report 1 1; await go; report 2 1; await end");
  const Seconds began = monotonic_seconds();
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_first_epoch());
  output_of("scontrol suspend 1");
  ASSERT_TRUE(eventually([&] { return is_suspended("pid"); }));
  const Seconds pause = hold_pause(began);
  output_of("touch go; scontrol resume 1");
  // An exit before its guardian has resumed would rightly be left untimed.
  ASSERT_TRUE(wait_for_sql("SELECT epochs FROM trials", "2"));
  folder_.write("end", "");
  ASSERT_TRUE(wait_for_sql("SELECT state FROM trials", "completed"));
  const Seconds time_outside_pause = monotonic_seconds() - began - pause;
  EXPECT_LE(std::stod(sql("SELECT seconds FROM trials")), time_outside_pause);
  EXPECT_EQ(run.wait().status, 0);
}

TEST_F(Interruptions, ATrialThatIsAlwaysInterruptedAtTheSameEpochIsGivenUp) {
  write_sweep(kOnSlurm + "parameters: {x: 1}", "report 1 1; scancel $SLURM_JOB_ID; await never");
  const Result result = sh("sweep run s.yaml");
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.err, HasSubstr("5 interruptions in a row"));
  EXPECT_EQ(sql("SELECT state, reason, attempts FROM trials"), "interrupted|cancelled|6");
}

}  // namespace
}  // namespace sweep::test
