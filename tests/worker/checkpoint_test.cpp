#include "worker/train/checkpoint.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>

#include "worker/support.h"

namespace worker::test {
namespace {

constexpr std::size_t kEvery = 4;
constexpr std::size_t kLinesBeforeTheSignal = kEvery + 1;

class Checkpoint : public testing::Test {
 protected:
  Checkpoint() { folder_.write("flowers.csv", flowers_csv(50)); }

  // More lines than the pipe holds, so that the run cannot end before the signal.
  static std::size_t epochs() { return static_cast<std::size_t>(::getpagesize()) / 100 + 3 * kEvery; }

  static Words flags(const Words& more) {
    return more + Words{"--data=flowers.csv", "--target=species", "--units=8",
                        "--dropout=0.2",      "--save_weights",   "--epochs=" + std::to_string(epochs())};
  }

  ProcessResult run(const Words& more = {}) const {
    return run_worker(flags(more), folder_, {"SWEEP_TRIAL_DIR=."});
  }

  // The line after a checkpoint's epoch proves that the checkpoint is saved.
  ProcessResult interrupt(int signal, const Words& more = {}) const {
    Process trial(worker_command(flags(more + Words{"--checkpoint_every", std::to_string(kEvery)})), folder_,
                  {"SWEEP_TRIAL_DIR=."});
    for (std::size_t i = 0; i < kLinesBeforeTheSignal; ++i) EXPECT_TRUE(trial.read_line());
    trial.send(signal);
    ProcessResult result = trial.finish();
    EXPECT_EQ(result.status, -signal) << result.errors;
    return result;
  }

  void expect_same_result_after(int signal, const Words& more) const {
    const Words uninterrupted = run(more).untimed_lines();
    const std::string weights = read_file(folder_.path() / "weights.npz");
    std::filesystem::remove(folder_.path() / "weights.npz");

    Words untimed_lines = interrupt(signal, more).untimed_lines();
    folder_.write("sweep-worker.checkpoint.1-2.draft", "left by a kill during a save");
    const Words resumed = run(more).untimed_lines();
    const std::size_t skipped = epochs() - resumed.size();
    EXPECT_GE(skipped, kEvery);
    EXPECT_EQ(skipped % kEvery, 0U);
    ASSERT_LE(skipped, untimed_lines.size()) << "an epoch was saved before its line was printed";
    untimed_lines.resize(skipped);
    EXPECT_EQ(untimed_lines + resumed, uninterrupted);
    EXPECT_TRUE(read_file(folder_.path() / "weights.npz") == weights);
    EXPECT_EQ(folder_.files_ending(".checkpoint").size() + folder_.files_ending(".draft").size(), 0U);
  }

  void expect_fresh_start(const Words& more, const std::string& note) const {
    const ProcessResult result = run(more);
    EXPECT_TRUE(contains(result.errors, note));
    EXPECT_EQ(result.lines.size(), epochs());
  }

  TempFolder folder_;
};

TEST_F(Checkpoint, AdamResumesToTheSameResultAfterSigkill) {
  expect_same_result_after(SIGKILL, {});
}

TEST_F(Checkpoint, SgdResumesToTheSameResultAfterSigterm) {
  expect_same_result_after(SIGTERM, {"--optimizer=sgd", "--momentum=0.9"});
}

TEST_F(Checkpoint, IsIgnoredWhenFlagsOrDataDiffer) {
  interrupt(SIGKILL);
  const std::string saved = read_file(folder_.path() / "sweep-worker.checkpoint");
  for (const char* flag : {"--seed=1", "--data_seed=1", "--learning_rate=0.01", "--activation=tanh"}) {
    expect_fresh_start({flag}, "other flags or other data");
    folder_.write("sweep-worker.checkpoint", saved);
  }
  std::string changed = flowers_csv(50);
  changed[changed.size() - 2] ^= 1;
  folder_.write("flowers.csv", changed);
  expect_fresh_start({}, "other flags or other data");
}

TEST_F(Checkpoint, IsIgnoredWhenDamaged) {
  interrupt(SIGKILL);
  std::string saved = read_file(folder_.path() / "sweep-worker.checkpoint");
  saved.at(saved.size() / 2) ^= 1;
  for (const std::string& damaged : {saved, saved.substr(0, 100)}) {
    folder_.write("sweep-worker.checkpoint", damaged);
    expect_fresh_start({}, "is damaged");
  }
}

TEST_F(Checkpoint, TrainingContinuesWhenItCannotBeSaved) {
  const ProcessResult result =
      run_worker({"--data=spirals", "--train_size=40", "--epochs=3", "--checkpoint_every=1"}, folder_,
                 {"SWEEP_TRIAL_DIR=flowers.csv/impossible"});
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.lines.size(), 3U);
  EXPECT_TRUE(contains(result.errors, "without a checkpoint"));
}

TEST_F(Checkpoint, IsSavedAutomaticallyOnlyAfterEnoughUnsavedWork) {
  std::vector<float> state{1, 2, 3};
  const Options options{.trial_folder = folder_.path()};
  Checkpointer checkpointer(options, "data", {state});
  checkpointer.after_epoch(1, Duration(6));
  EXPECT_EQ(folder_.files_ending(".checkpoint").size(), 0U);
  checkpointer.after_epoch(2, Duration(6));
  state[0] = 0;
  checkpointer.after_epoch(3, Duration(6));
  EXPECT_EQ(checkpointer.restore(), 2U);
  EXPECT_EQ(state[0], 1);

  EXPECT_FALSE(worth_saving(Duration(60), Duration(2)));
  EXPECT_TRUE(worth_saving(Duration(120), Duration(2)));
}

}  // namespace
}  // namespace worker::test
