#include "orchestrator/exec/slurm/slurm_executor.h"

#include <fcntl.h>

#include <algorithm>

#include "orchestrator/base/random.h"
#include "slurm/simulated_cluster.h"
#include "support/project.h"

namespace sweep::test {
namespace {

// What a real Slurm on one host cannot show, or only slowly.
class OnASimulatedCluster : public ::testing::Test, AttemptListener {
 protected:
  OnASimulatedCluster() {
    sweep_.spec.slurm = {.mode = SlurmSettings::Mode::kJobs};
    sweep_.spec.source.path = "s.yaml";
    restart();
  }

  void restart() {
    executor_.emplace(node_, sweep_,
                      slurm::SlurmExecutor::Setup{
                          .sweep_folder = folder_.path(),
                          .on_notice = [this](const std::string& text) { notices_.push_back(text); }});
  }

  void start_in(int slot) { executor_->start(slot, {.number = slot, .attempts = 1}, *this); }
  void start(int count) {
    for (int slot = 0; slot < count; ++slot) start_in(slot);
  }

  void adopt(int slot) { executor_->adopt(slot, {.number = slot, .attempts = 1}, *this); }
  void append(const std::string& bytes) {
    try_write(open_file(folder_ / "slurm/0.1.events", O_WRONLY | O_APPEND).get(), bytes);
  }
  std::int64_t completed() const {
    return std::ranges::count_if(
        exits_, [](const auto& each) { return each.second.code == 0 && !each.second.forced_reason; });
  }

  void on_launch(int, const Launch&) override {}
  void on_epoch(int, const EpochReport& report) override { epochs_.push_back(report.epoch); }
  void on_usage(int, const UsageReport&) override {}
  void on_exit(int slot, const Exit& exit) override { EXPECT_TRUE(exits_.emplace(slot, exit).second); }
  void on_warning(int, const std::string& text) override { notices_.push_back(text); }
  void on_fault(const std::string& text) override {
    EXPECT_TRUE(expects_fault_) << text;
    notices_.push_back(text);
  }

  TempFolder folder_;
  std::shared_ptr<SimulatedCluster> node_ = std::make_shared<SimulatedCluster>();
  SimulatedCluster& cluster_ = *node_;
  LoadedSweep sweep_;
  std::optional<slurm::SlurmExecutor> executor_;
  std::map<int, Exit> exits_;
  std::vector<std::int64_t> epochs_;
  std::vector<std::string> notices_;
  bool expects_fault_ = false;
};

TEST_F(OnASimulatedCluster, AsksAboutAllJobsAtOnceAndSeldom) {
  start(200);
  cluster_.pass(400);
  EXPECT_EQ(completed(), 200);
  EXPECT_EQ(cluster_.calls["sbatch"], 200);
  EXPECT_LE(cluster_.calls["squeue"], 400 / 30 + 5);
  EXPECT_EQ(cluster_.calls["scancel"], 0);
}

TEST_F(OnASimulatedCluster, BacksOffWhileTheControllerIsDown) {
  cluster_.is_down = true;
  start(50);
  cluster_.pass(3600);
  EXPECT_LE(cluster_.calls["sbatch"] + cluster_.calls["squeue"], 40);
  cluster_.is_down = false;
  cluster_.pass(1000);
  EXPECT_EQ(completed(), 50);
  EXPECT_THAT(notices_, ElementsAre(HasSubstr("submissions pause"), HasSubstr("does not answer"),
                                    HasSubstr("answers again")));
}

TEST_F(OnASimulatedCluster, WaitsForRoomUnderASubmitLimit) {
  cluster_.submit_limit = 10;
  start(30);
  cluster_.pass(2000);
  EXPECT_EQ(completed(), 30);
  EXPECT_LE(cluster_.calls["sbatch"], 30 + 25);
  EXPECT_THAT(notices_, ElementsAre(HasSubstr("QOSMaxSubmitJobPerUserLimit")));
}

TEST_F(OnASimulatedCluster, ASubmitLimitWithNoJobOfOursIsAnError) {
  cluster_.submit_limit = 0;
  expects_fault_ = true;
  start(1);
  cluster_.pass(1);
  EXPECT_THAT(notices_,
              ElementsAre(::testing::AllOf(HasSubstr("MaxSubmitJob"), HasSubstr("'slurm.account'"))));
}

TEST_F(OnASimulatedCluster, SaysOnceWhyNothingStarts) {
  cluster_.queue_wait = 1000;
  start(3);
  cluster_.pass(100);
  EXPECT_THAT(notices_, ElementsAre());
  cluster_.pass(800);
  EXPECT_THAT(notices_, ElementsAre(HasSubstr("for the reason Priority. `squeue --start -j 1`")));
}

TEST_F(OnASimulatedCluster, SaysNothingOfTheQueueWhileATrialRuns) {
  start(1);
  cluster_.pass(10);
  cluster_.queue_wait = 1000;
  start_in(1);
  cluster_.pass(250);
  EXPECT_THAT(notices_, ElementsAre());
}

TEST_F(OnASimulatedCluster, FindsAJobWhoseSbatchTimedOut) {
  cluster_.loses_replies = true;
  cluster_.queue_wait = 100;
  start(3);
  cluster_.pass(500);
  EXPECT_EQ(completed(), 3);
  EXPECT_EQ(cluster_.calls["sbatch"], 3);
}

TEST_F(OnASimulatedCluster, WaitsForLateFilesAndWholeLines) {
  cluster_.epoch_time = 1e6;
  start(1);
  cluster_.pass(10);
  cluster_.end_job(1, "COMPLETED");
  const std::string line = remote::encode(remote::Event(EpochReport{.epoch = 7}));
  cluster_.pass(50);
  append(line.substr(0, 9));
  cluster_.pass(5);
  EXPECT_THAT(epochs_, ElementsAre());
  append(line.substr(9) + "rubbish\n");
  cluster_.pass(50);
  const std::string whole =
      folder_.read("slurm/0.1.events") + remote::encode(remote::Event(remote::ExitEvent{{.code = 0}}));
  append(std::string(5, '\0') + "\n");
  cluster_.pass(5);
  folder_.write("slurm/0.1.events", whole);
  cluster_.pass(1);
  EXPECT_EQ(completed(), 1);
  EXPECT_THAT(epochs_, ElementsAre(7));
  EXPECT_THAT(notices_, ElementsAre(HasSubstr("damaged line")));
}

TEST_F(OnASimulatedCluster, JudgesASilentEndByItsStateOrElseByItsOutput) {
  start(5);
  cluster_.pass(70);
  cluster_.end_job(1, "OUT_OF_MEMORY");
  cluster_.end_job(2, "NODE_FAIL");
  cluster_.pass(100);
  executor_.reset();
  for (const int id : {3, 4, 5}) cluster_.end_job(id, "CANCELLED");
  folder_.write(
      "slurm/2.1.out",
      "slurmstepd: error: *** JOB 3 ON n1 CANCELLED AT 2031-01-01T00:00:00 DUE TO TIME LIMIT ***\n");
  folder_.write("slurm/3.1.out", "slurmstepd: error: Detected 1 oom-kill event(s) in StepId=4.batch.\n");
  cluster_.pass(1000);
  restart();
  for (const int slot : {2, 3, 4}) adopt(slot);
  cluster_.pass(100);
  std::vector<std::string_view> reasons;
  for (const auto& [slot, exit] : exits_) reasons.push_back(name_of(exit.forced_reason.value()));
  EXPECT_THAT(reasons, ElementsAre("memory", "node_failure", "time_limit", "memory", "lost"));
  EXPECT_EQ(exits_[1].seconds, 60);
  EXPECT_EQ(cluster_.calls["sbatch"], 5);
}

TEST_F(OnASimulatedCluster, StoppingWhileTheControllerIsDownLeavesNothingThatWouldRun) {
  cluster_.queue_wait = 100;
  start(3);
  cluster_.pass(10);
  cluster_.is_down = true;
  for (const int slot : {0, 1, 2}) executor_->stop(slot);
  cluster_.pass(1);
  ASSERT_EQ(exits_.size(), 3);
  bool is_closed = false;
  executor_->close([&] { is_closed = true; });
  cluster_.pass(200);
  EXPECT_TRUE(is_closed);
  EXPECT_THAT(notices_.back(), HasSubstr("may be left with Slurm"));
  EXPECT_EQ(cluster_.requests_taken, 0);
}

TEST_F(OnASimulatedCluster, StoppingAtAnyMomentLeavesNoJobBehind) {
  cluster_.queue_wait = 1e6;
  for (int round = 0; round < 150; ++round) {
    exits_.clear();
    restart();
    cluster_.loses_replies = round % 5 == 0;
    start(20);
    cluster_.pass(round * 0.017);
    for (int slot = 0; slot < 20; ++slot) executor_->stop(slot);
    while (exits_.size() < 20) cluster_.step();
    bool is_closed = false;
    executor_->close([&] { is_closed = true; });
    while (!is_closed) cluster_.step();
    executor_.reset();
    cluster_.pass(1);
    ASSERT_TRUE(std::ranges::all_of(cluster_.jobs, [](const auto& each) {
      return each.second.state == "CANCELLED";
    })) << round;
  }
}

TEST_F(OnASimulatedCluster, EveryAttemptRunsOnceThroughKillsAndOutages) {
  constexpr int kAttempts = 40;
  Random random(1, 0);
  start(kAttempts);
  for (int round = 0; round < 150; ++round) {
    cluster_.pass(std::pow(random.uniform(), 4) * 20);
    cluster_.is_down = random.below(5) == 0;
    cluster_.loses_replies = random.below(4) == 0;
    if (random.below(2) == 0) continue;
    restart();
    for (int slot = 0; slot < kAttempts; ++slot) {
      if (!exits_.contains(slot)) adopt(slot);
    }
  }
  cluster_.is_down = cluster_.loses_replies = false;
  cluster_.pass(1000);
  EXPECT_EQ(completed(), kAttempts);
  EXPECT_EQ(cluster_.requests_taken, kAttempts);
}

}  // namespace
}  // namespace sweep::test
