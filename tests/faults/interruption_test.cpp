#include <csignal>

#include "orchestrator/platform/process_table.h"
#include "support/project.h"

namespace sweep::test {
namespace {

class Interruption : public Project {
 protected:
  // Starts a sweep of three trials, and returns once the second is waiting for the file `go`. Only its first
  // attempt waits, after running the shell commands in `setup`. `launcher` goes before `sweep`.
  Job& start_and_reach_second_trial(const std::string& setup, const std::string& settings = "",
                                    const std::string& launcher = "") {
    write_sweep("metric: loss\nparameters: {x: [1, 2, 3]}\n" + settings,
                "if [ $x$SWEEP_ATTEMPT = 21 ]; then " + setup +
                    "; echo $$ > pid; report 1 9; await go; fi; report 1 8; report 2 $x");
    Job& run = start(launcher + " sweep run s.yaml");
    EXPECT_TRUE(wait_for_sql("SELECT value FROM metrics WHERE trial = 1", "9.0"));
    return run;
  }

  void signal_trial(int signal) { ::kill(std::stoi(folder_.read("pid")), signal); }

  // Like start_and_reach_second_trial(), and then sends SIGTERM to the trial and, once it is dead, to the
  // orchestrator. The promise under test covers signals at most half a second apart, so this starts again
  // if the machine was too slow to deliver them that quickly.
  Job& signal_trial_then_orchestrator(const std::string& setup, const std::string& settings) {
    Job* run = nullptr;
    EXPECT_TRUE(eventually([&] {
      run = &start_and_reach_second_trial(setup, settings);
      const Seconds first_signal_at = monotonic_seconds();
      signal_trial(SIGTERM);
      EXPECT_TRUE(eventually([&] { return !is_alive("pid"); }));
      run->signal(SIGTERM);
      EXPECT_TRUE(eventually([&] { return run->has_printed("Stopping") || run->has_exited(); }));
      if (monotonic_seconds() - first_signal_at < 0.5) return true;
      run->signal(SIGKILL);
      run->wait();
      EXPECT_TRUE(eventually([&] { return survivors().empty(); }));
      output_of("rm -rf ./*");
      return false;
    }));
    return *run;
  }

  void expect_interrupted_then_resume(const std::string& reason = "stopped") {
    EXPECT_EQ(output_of("sweep query --format csv 'SELECT state, reason FROM results' | xargs"),
              "state,reason completed, interrupted," + reason);
    output_of("sweep resume");
    EXPECT_THAT(folder_.lines("started"), ElementsAre("1", "2", "2", "3"));
    EXPECT_EQ(sql("SELECT state, reason FROM attempts WHERE trial = 1"),
              "interrupted|" + reason + "\ncompleted|");
    EXPECT_EQ(sql("SELECT group_concat(value) FROM metrics WHERE trial = 1"), "8.0,2.0");
    EXPECT_THAT(survivors(), ElementsAre());
  }
};

TEST_F(Interruption, AScriptThatCatchesSigtermAndExitsZeroIsNotCompleted) {
  Job& run = start_and_reach_second_trial("trap 'touch saved; exit 0' TERM");
  run.signal(SIGINT);
  const Result result = run.wait();
  EXPECT_EQ(result.status, 130);
  EXPECT_THAT(result.err, HasSubstr("sweep resume"));
  EXPECT_TRUE(folder_.has("saved"));
  expect_interrupted_then_resume();
}

TEST_F(Interruption, ASecondCtrlCKillsAtOnce) {
  Job& run = start_and_reach_second_trial("trap 'touch got-sigterm' TERM", "grace: 1h");
  run.signal(SIGINT);
  ASSERT_TRUE(wait_for_file("got-sigterm"));
  run.signal(SIGINT);
  EXPECT_EQ(run.wait().status, 130);
  expect_interrupted_then_resume();
}

TEST_F(Interruption, SigkillFollowsTheGracePeriod) {
  Job& run = start_and_reach_second_trial("trap '' TERM", "grace: 200ms");
  run.signal(SIGHUP);
  EXPECT_EQ(run.wait().status, 129);
  EXPECT_EQ(sql("SELECT signal FROM attempts WHERE trial = 1"), "9");
  expect_interrupted_then_resume();
}

TEST_F(Interruption, AChildMayUseTheGracePeriodAfterItsWrapperHasDied) {
  Job& run = start_and_reach_second_trial(
      "(trap 'await release; touch saved; exit' TERM; touch ready; await never) & await ready", "grace: 1h");
  run.signal(SIGTERM);
  ASSERT_TRUE(eventually([&] { return !is_alive("pid"); }));
  folder_.write("release", "");
  EXPECT_EQ(run.wait().status, 143);
  EXPECT_TRUE(folder_.has("saved"));
}

TEST_F(Interruption, AChildKeepsItsGracePeriodWhenItsWrapperIsSignalledFirst) {
  Job& run = signal_trial_then_orchestrator(
      "(trap 'await release; touch saved; exit' TERM; touch ready; await never) & await ready", "grace: 1h");
  folder_.write("release", "");
  EXPECT_EQ(run.wait().status, 143);
  EXPECT_TRUE(folder_.has("saved"));
}

TEST_F(Interruption, SigtermToTheOrchestratorThenTheTrial) {
  Job& run = start_and_reach_second_trial("trap 'touch got-sigterm; trap \"exit 1\" TERM' TERM",
                                          "retries: 1\ngrace: 1h");
  run.signal(SIGTERM);
  ASSERT_TRUE(wait_for_file("got-sigterm"));
  ASSERT_TRUE(eventually([&] { return signal_trial(SIGTERM), !is_alive("pid"); }));
  EXPECT_EQ(run.wait().status, 143);
  EXPECT_EQ(sql("SELECT sum(failures) FROM trial_record"), "0");
  expect_interrupted_then_resume();
}

// The parameter is the shell code that sets up the trial's SIGTERM handler.
class TrialSignalledFirst : public Interruption, public ::testing::WithParamInterface<const char*> {};

TEST_P(TrialSignalledFirst, IsInterruptedAndUsesNoRetry) {
  Job& run = signal_trial_then_orchestrator(GetParam(), "retries: 1");
  EXPECT_EQ(run.wait().status, 143);
  EXPECT_EQ(sql("SELECT sum(failures) FROM trial_record"), "0");
  expect_interrupted_then_resume();
}

INSTANTIATE_TEST_SUITE_P(
    Handlers, TrialSignalledFirst,
    ::testing::Values(
        "true", "trap 'exit 0' TERM", "trap 'exit 1' TERM", "trap 'report 2 1; report 3 1; exit 0' TERM",
        "exec python3 -c \"import os, signal as s; s.signal(15, lambda *_: exit(0)), "
        "print(os.getpid(), file=open('pid', 'w'), flush=True), print('@sweep {loss: 9}'), s.pause()\""));

TEST_F(Interruption, SweepStopWaitsUntilTheTrialsHaveEnded) {
  Job& run = start_and_reach_second_trial("true");
  output_of("sweep stop");
  EXPECT_THAT(survivors(), ElementsAre());
  EXPECT_EQ(run.wait().status, 130);
  EXPECT_THAT(sh("sweep stop").err, HasSubstr("not running"));
  expect_interrupted_then_resume();
}

TEST_F(Interruption, NohupIsHonoured) {
  Job& run = start_and_reach_second_trial("true", "", "nohup");
  run.signal(SIGHUP);
  folder_.write("go", "");
  EXPECT_EQ(run.wait().status, 0);
}

TEST_F(Interruption, AKilledOrchestratorIsDetectedAtOnceEvenIfItsPidIsReused) {
  Job& run = start_and_reach_second_trial("true");
  run.signal(SIGKILL);
  run.wait();
  Job& unrelated = start("sleep 1000");
  sql("UPDATE run_record SET pid = " + std::to_string(unrelated.pid()));
  EXPECT_THAT(output_of("sweep status"), HasSubstr("1 completed, 1 interrupted, 1 pending"));
  EXPECT_EQ(sql("SELECT state, epochs FROM trials WHERE trial = 1"), "running|1");
  output_of("sweep stop");
  expect_interrupted_then_resume("lost");
  unrelated.signal(SIGUSR1);
  EXPECT_EQ(unrelated.wait().status, 128 + SIGUSR1);
}

TEST_F(Interruption, ALaterAttemptKeepsTheEpochsBeforeItsCheckpoint) {
  write_sweep("metric: {name: loss, summary: best}\nparameters: {x: 1}",
              "cd $SWEEP_TRIAL_DIR; if [ -e checkpoint ]; then report 2 7; else report 0 5; report 1 4; "
              "touch checkpoint; report 2 1; report 3 1; await never; fi");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_sql("SELECT epochs FROM trials", "4"));
  run.signal(SIGKILL);
  run.wait();
  output_of("sweep resume");
  EXPECT_EQ(sql("SELECT epoch, attempt, value FROM epochs JOIN metrics USING (epoch)"),
            "1|1|5.0\n2|1|4.0\n3|2|7.0");
  EXPECT_EQ(sql("SELECT objective, epochs FROM trials"), "4.0|3");
}

TEST_F(Interruption, EpochsThatWereLoggedButNotCommittedAreRecovered) {
  write_sweep(
      "metric: loss\nparameters: {x: 1}",
      "[ $SWEEP_ATTEMPT = 2 ] && exit; report 1 9; await locked; report 2 8; report 3 5; await never");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_sql("SELECT epochs FROM trials", "1"));
  Job& lock_holder =
      start("sqlite3 -cmd '.timeout 60000' sweeps.db 'BEGIN IMMEDIATE' '.shell touch locked; sleep 1000'");
  ASSERT_TRUE(eventually([&] { return folder_.lines("sweeps.db.d/s/0/attempt-1.log").size() == 3; }));
  for (Job* job : {&run, &lock_holder}) {
    job->signal(SIGKILL);
    job->wait();
  }
  output_of("sweep resume");
  EXPECT_EQ(sql("SELECT objective, epochs, (SELECT count(seconds) FROM epochs) FROM trials"), "5.0|3|1");
}

TEST_F(Interruption, TheWorkerResumesToTheSameMetrics) {
  folder_.write("s.yaml",
                "program: sweep-worker\nparameters: {data: spirals, units: 64, dropout: 0.2, epochs: 200, "
                "checkpoint_every: 1}");
  output_of("sweep run s.yaml --sweep uninterrupted");
  // The worker does not wait for the signal, so this starts again if it got to its last epoch first.
  ASSERT_TRUE(eventually([&] {
    Job& run = start("sweep run s.yaml");
    const auto logged_epochs = [&] { return folder_.lines("sweeps.db.d/s/0/attempt-1.log").size(); };
    EXPECT_TRUE(eventually([&] { return logged_epochs() > 5; }));
    run.signal(SIGTERM);
    const int status = run.wait().status;
    if (logged_epochs() >= 200) {
      output_of("sweep delete --sweep s");
      return false;
    }
    EXPECT_EQ(status, 143);
    return true;
  }));
  output_of("sweep resume");
  EXPECT_EQ(sql("SELECT count(*), count(DISTINCT attempt) FROM epochs WHERE sweep = 's'"), "200|2");
  EXPECT_EQ(sql("SELECT epoch, name, quote(value) FROM metrics WHERE sweep = 's' ORDER BY 1, 2"),
            sql("SELECT epoch, name, quote(value) FROM metrics WHERE sweep = 'uninterrupted' ORDER BY 1, 2"));
  EXPECT_EQ(output_of("ls sweeps.db.d/s/0 | xargs"), "attempt-1.log attempt-2.log");
}

TEST_F(Interruption, RecoveryReadsEachStreamAsItWasReadLive) {
  write_sweep("metric: loss\nparameters: {x: 1}", R"([ $SWEEP_ATTEMPT = 2 ] && exit; await locked
    for loss in 9 8 7; do echo '@sweep {"loss": 0}' >&2; (set -x; echo "@sweep {\"loss\": $loss}"); done; await never)");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_file("started"));
  Job& lock_holder =
      start("sqlite3 -cmd '.timeout 60000' sweeps.db 'BEGIN IMMEDIATE' '.shell touch locked; sleep 1000'");
  ASSERT_TRUE(eventually([&] { return folder_.lines("sweeps.db.d/s/0/attempt-1.log").size() == 9; }));
  for (Job* job : {&run, &lock_holder}) {
    job->signal(SIGKILL);
    job->wait();
  }
  output_of("sweep resume");
  EXPECT_EQ(sql("SELECT epoch, value FROM metrics"), "1|9.0\n2|8.0\n3|7.0");
  EXPECT_EQ(output_of("sweep read sweeps.db.d/s/0/attempt-1.log --format csv"),
            "epoch,seconds,loss\n1,,9.0\n2,,8.0\n3,,7.0");
}

}  // namespace
}  // namespace sweep::test
