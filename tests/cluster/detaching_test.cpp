#include <csignal>

#include "cluster/cluster.h"

namespace sweep::test {
namespace {

// Slurm jobs outlive the orchestrator. These tests end it, and then resume or stop the sweep.
class Detaching : public Cluster {
 protected:
  // Each trial takes a whole node, so two run and one is queued.
  Job& start_three_of_four_trials() {
    write_sweep(kOnSlurm + "jobs: 3\nthreads: 2\nmetric: loss\nparameters: {x: [0, 1, 2, 3]}",
                "report 1 9; await go$x; report 2 $x");
    Job& run = start("sweep run s.yaml");
    EXPECT_TRUE(wait_for_sql("SELECT state, slurm_job > 0, (SELECT count(*) FROM epochs) FROM attempts",
                             "running|1|2\nrunning|1|2\nqueued|1|2"));
    return run;
  }

  void expect_all_cancelled() {
    EXPECT_TRUE(wait_for_queue(""));
    EXPECT_EQ(sql("SELECT DISTINCT state, reason FROM trials"), "interrupted|stopped");
    EXPECT_EQ(folder_.lines("started").size(), 2);
  }

  const std::string stop_from_another_host_ = on_host("login2", "sweep stop");
};

TEST_F(Detaching, AfterAKillResumeFindsEndedRunningAndQueuedJobs) {
  Job& run = start_three_of_four_trials();
  output_of("scontrol hold " + job_of(2));
  run.signal(SIGKILL);
  run.wait();
  folder_.write("go0", "");
  ASSERT_TRUE(wait_for_queue("RUNNING\nPENDING"));
  EXPECT_THAT(output_of("sweep status"), HasSubstr("3 jobs left there"));
  EXPECT_THAT(sh("sweep run s.yaml --set executor=local").err, HasSubstr("has left 3 jobs with its cluster"));
  EXPECT_EQ(sh("sweep delete --sweep s").status, 3);

  Job& resumed = start("sweep resume -j 1");
  ASSERT_TRUE(wait_for_sql("SELECT state FROM trials", "completed\nrunning\nqueued"));
  output_of("touch go1 go2 go3 && scontrol release " + job_of(2));
  EXPECT_EQ(resumed.wait().status, 0);
  EXPECT_EQ(sql("SELECT objective, epochs, attempts FROM trials"), "0.0|2|1\n1.0|2|1\n2.0|2|1\n3.0|2|1");
  EXPECT_EQ(submitted_job_count(), "4");
}

TEST_F(Detaching, AKillJustBeforeOrAfterSbatchSubmitsNothingTwice) {
  write_sweep(kOnSlurm + "parameters: {x: 1}", "await go");
  folder_.write("before/sbatch", "#!/bin/sh\nkill -KILL $PPID");
  folder_.write("after/sbatch", "#!/bin/sh\n/usr/bin/sbatch --hold \"$@\"; kill -KILL $PPID");
  EXPECT_EQ(sh("PATH=$PWD/before:$PATH sweep run s.yaml").status, 128 + SIGKILL);
  EXPECT_EQ(sh("PATH=$PWD/after:$PATH sweep resume").status, 128 + SIGKILL);
  EXPECT_EQ(job_of(0), "");
  Job& run = start("sweep resume");
  ASSERT_TRUE(eventually([&] { return job_of(0) == "1"; }));
  output_of("touch go && scontrol release 1");
  EXPECT_EQ(run.wait().status, 0);
  EXPECT_EQ(submitted_job_count(), "1");
  EXPECT_EQ(sql("SELECT state, attempts FROM trials"), "completed|1");
}

TEST_F(Detaching, HangupAndTermLeaveTheJobsAndStopCancelsThemLater) {
  Job* run = &start_three_of_four_trials();
  for (const int signal : {SIGHUP, SIGTERM}) {
    if (signal == SIGTERM) run = &start("sweep resume");
    // Once the orchestrator prints why the job is pending, it is polling Slurm and handling signals.
    output_of("scontrol hold " + job_of(2));
    ASSERT_TRUE(eventually([&] { return run->has_printed("JobHeld"); }));
    run->signal(signal);
    const Result result = run->wait();
    EXPECT_EQ(result.status, 128 + signal);
    EXPECT_THAT(result.err, HasSubstr("s detached"));
    EXPECT_EQ(queue(), "RUNNING\nRUNNING\nPENDING");
  }
  output_of(stop_from_another_host_);
  expect_all_cancelled();
}

TEST_F(Detaching, CtrlCCancelsOurJobsAndOnlyOurs) {
  Job& run = start_three_of_four_trials();
  output_of("mkdir copy && cp s.yaml trial.sh copy");
  Job& same_name = start("sweep run copy/s.yaml -j 1 --db copy/s.db --set slurm.options=--hold");
  ASSERT_TRUE(wait_for_queue("RUNNING\nRUNNING\nPENDING\nPENDING"));
  run.signal(SIGINT);
  EXPECT_EQ(run.wait().status, 130);
  EXPECT_TRUE(eventually([&] { return queue("%i") == "4"; }));
  same_name.signal(SIGINT);
  same_name.wait();
  expect_all_cancelled();
}

TEST_F(Detaching, StopReachesAnOrchestratorOnAnotherHost) {
  Job& run = start_three_of_four_trials();
  output_of(stop_from_another_host_);
  EXPECT_EQ(run.wait().status, 130);
  expect_all_cancelled();
}

TEST_F(Detaching, StopCancelsForAnOrchestratorThatDiedOnAnotherHost) {
  start_three_of_four_trials().signal(SIGKILL);
  output_of(stop_from_another_host_);
  expect_all_cancelled();
}

TEST_F(Detaching, StopGivesUpOnAnOrchestratorThatAcknowledgesAndHangs) {
  write_sweep(kOnSlurm + "grace: 1s\nparameters: {x: 1}", "report 1 1; await never");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_first_epoch());
  run.signal(SIGKILL);
  run.wait();
  Job& stop = start(stop_from_another_host_);
  const std::string request = "sweeps.db.d/s/slurm/stop";
  ASSERT_TRUE(eventually([&] { return !folder_.read(request).empty(); }));
  folder_.write(request, "");  // this is how the orchestrator acknowledges a request
  EXPECT_THAT(stop.wait().err, HasSubstr("It has not ended in time"));
  EXPECT_TRUE(wait_for_queue(""));
}

TEST_F(Detaching, StopDoesNotWriteWhileAnotherHostDoesOnANetworkFileSystem) {
  const std::string on_nfs = on_file_system("6969");
  write_sweep(kOnSlurm + "parameters: {x: 1}", "report 1 1; await never");
  Job& run = start(on_nfs + " sweep run s.yaml");
  ASSERT_TRUE(eventually([&] { return folder_.lines("started").size() == 1; }));
  run.signal(SIGHUP);
  run.wait();
  start(on_host("login2", on_nfs + " sweep run s.yaml --sweep other --set executor=local"));
  ASSERT_TRUE(eventually([&] { return folder_.lines("started").size() == 2; }));
  const Result refused = sh(on_nfs + " sweep stop --sweep s");
  EXPECT_EQ(refused.status, 3);
  EXPECT_THAT(refused.err, HasSubstr("Run this on that host"));
  EXPECT_EQ(queue(), "RUNNING");
  output_of(on_host("login2", on_nfs + " sweep stop --sweep s"));
  EXPECT_TRUE(wait_for_queue(""));
}

TEST_F(Detaching, AnInvalidRequestOnResumeLetsRunningTrialsFinish) {
  for (const std::string mistake : {"slurm.partition=mian", "threads=9"}) {
    output_of("rm -rf go started sweeps.db*");
    write_sweep(kOnSlurm + "parameters: {x: [0, 1]}", "report 1 1; await go");
    Job& run = start("sweep run s.yaml");
    ASSERT_TRUE(wait_for_first_epoch());
    run.signal(SIGHUP);
    run.wait();
    Job& resumed = start("sweep resume -j 2 --set " + mistake);
    ASSERT_TRUE(eventually([&] { return resumed.has_printed("artition"); }));
    folder_.write("go", "");
    EXPECT_EQ(resumed.wait().status, 3);
    EXPECT_EQ(sql("SELECT state FROM trials"), "completed\ninterrupted");
    EXPECT_TRUE(wait_for_queue(""));
  }
}

TEST_F(Detaching, TrialsThatFinishedMeanwhileAreNotPruned) {
  write_sweep(kOnSlurm +
                  "jobs: 3\nmetric: loss\nearly_terminate: {type: hyperband, min_iter: 1, eta: "
                  "2}\nparameters: {x: [1, 2, 3]}",
              "await go; report 1 $x; report 2 $x; report 3 -$x");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_sql("SELECT count(*) FROM trials WHERE state = 'running'", "3"));
  run.signal(SIGHUP);
  run.wait();
  folder_.write("go", "");
  ASSERT_TRUE(wait_for_queue(""));
  output_of("sweep resume");
  EXPECT_EQ(sql("SELECT objective FROM trials"), "-1.0\n-2.0\n-3.0");
}

TEST_F(Detaching, JobsOfTrialsThatLeaveTheSearchSpaceAreCancelled) {
  Job& run = start_three_of_four_trials();
  run.signal(SIGHUP);
  run.wait();
  folder_.write("go1", "");
  output_of("sweep run s.yaml --set parameters.x=1");
  EXPECT_TRUE(wait_for_queue(""));
  EXPECT_EQ(sql("SELECT state, current FROM trials"), "interrupted|0\ncompleted|1\ninterrupted|0");
}

}  // namespace
}  // namespace sweep::test
