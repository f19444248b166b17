#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "worker/support.h"
#include "worker/train/report.h"

namespace worker::test {
namespace {

TEST(Report, LineUsesKerasNamesAndWritesNanAndInfinity) {
  EXPECT_EQ(epoch_line({3, 0.5, {{0.25, 0.75}, Metrics{1e-5, 1}}, true, 42}),
            R"(@sweep {"epoch": 3, "seconds": 0.500000, "loss": 0.25, "accuracy": 0.75, "val_loss": 1e-05, )"
            R"("val_accuracy": 1, "parameters": 42})"
            "\n");
  EXPECT_EQ(epoch_line({1, 2, {{INFINITY, -NAN}}, false, 7}),
            R"(@sweep {"epoch": 1, "seconds": 2.000000, "loss": Infinity, "mae": NaN, "parameters": 7})"
            "\n");
}

TEST(Program, AnswersHelpAndVersion) {
  const TempFolder folder;
  const ProcessResult help = run_worker({"--help"}, folder);
  EXPECT_EQ(help.status, 0);
  EXPECT_TRUE(contains(std::accumulate(help.lines.begin(), help.lines.end(), std::string()),
                       "sweep-worker --data=fashion-mnist"));
  EXPECT_TRUE(contains(run_worker({"--version"}, folder).lines.at(0), "sweep-worker "));
}

TEST(Program, ExitStatusSeparatesInputErrorsFromEnvironmentErrors) {
  const TempFolder folder;
  const ProcessResult wrong = run_worker({"--data=\x1b[2J\xc2\x9b\xff\n.csv"}, folder);
  EXPECT_EQ(wrong.status, 2);
  EXPECT_EQ(wrong.lines, Words{});
  EXPECT_TRUE(contains(wrong.errors, R"(\u001b[2J\u009b\xff\u000a.csv)"));
  EXPECT_EQ(wrong.errors.find('\n'), wrong.errors.size() - 1);

  const ProcessResult fault =
      run_worker({"--data=spirals", "--save_weights"}, folder, {"SWEEP_TRIAL_DIR=absent"});
  EXPECT_EQ(fault.status, 3);
  EXPECT_EQ(fault.lines, Words{}) << "the fault should be found before training";
}

TEST(Program, SameSeedGivesSameResultOnAnyNumberOfThreads) {
  const TempFolder folder;
  const Words flags{"--data=blobs",  "--train_size=100", "--validation_size=40", "--units=[300, 300]",
                    "--dropout=0.2", "--epochs=2",       "--save_weights"};
  const auto weights = [&](const Words& more, const Words& variables) {
    EXPECT_EQ(run_worker(flags + more, folder, variables).status, 0);
    return read_file(folder.path() / "weights.npz");
  };
  const std::string first = weights({"--seed=5"}, {"OMP_NUM_THREADS=1", "SWEEP_SEED=6"});
  EXPECT_TRUE(weights({}, {"OMP_NUM_THREADS=2", "SWEEP_SEED=5"}) == first);
  EXPECT_FALSE(weights({}, {"SWEEP_SEED=6"}) == first);
}

TEST(Program, SplitIgnoresTheSeedAndMeansIgnoreTheBatchSize) {
  // An untrained network without hidden layers and with a constant input predicts the training mean.
  const TempFolder folder;
  folder.write("data.csv", "x,y\n1,0.5\n1,1\n1,2\n1,4\n1,8\n1,16\n1,32\n1,64\n1,128\n1,256\n1,512\n1,1024\n");
  const Words flags{"--data=data.csv", "--target=y", "--validation_size=5", "--layers=0",
                    "--learning_rate=0"};
  const ProcessResult whole = run_worker(flags + Words{"--seed=1"}, folder);
  const ProcessResult pieces = run_worker(flags + Words{"--seed=2", "--batch_size=3"}, folder);
  for (const char* metric : {"loss", "mae", "val_loss", "val_mae"}) {
    EXPECT_NEAR(pieces.last(metric) / whole.last(metric), 1, 1e-6) << metric;
  }
}

TEST(Program, ADivergedRunStopsAndReportsNoAccuracy) {
  const TempFolder folder;
  const ProcessResult run =
      run_worker({"--data=spirals", "--optimizer=sgd", "--learning_rate=1e20", "--save_weights"}, folder);
  EXPECT_EQ(run.status, 0);
  ASSERT_EQ(run.lines.size(), 1U);
  EXPECT_FALSE(std::isfinite(run.last("loss")));
  EXPECT_TRUE(contains(run.lines[0], R"("accuracy": NaN, "val_loss": NaN, "val_accuracy": NaN)"));
  EXPECT_TRUE(contains(run.errors, "diverged"));
  EXPECT_EQ(folder.files_ending(".npz").size(), 0U);
}

TEST(Program, LearnsTheGeneratedSets) {
  const TempFolder folder;
  EXPECT_GT(run_worker({"--data=spirals"}, folder).last("val_accuracy"), 0.95);
  EXPECT_LT(run_worker({"--data=spirals", "--units=8"}, folder).last("val_accuracy"), 0.8);
  EXPECT_LT(run_worker({"--data=spirals", "--units=32", "--dropout=0.5"}, folder).last("val_accuracy"), 0.8);
  EXPECT_GT(run_worker({"--data=blobs", "--epochs=5"}, folder).last("val_accuracy"), 0.5);
  EXPECT_LT(run_worker({"--data=friedman", "--optimizer=sgd", "--momentum=0.9"}, folder).last("val_mae"),
            1.3);
}

TEST(Program, LearnsFashionMnist) {
  const TempFolder folder;
  const ProcessResult run =
      run_worker({"--data=fashion-mnist", "--train_size=7228", "--validation_size=433", "--units1=128",
                  "--units2=128", "--units3=128", "--dropout=0.2", "--epochs=10"},
                 folder);
  if (run.status == 3 && contains(run.errors, "dataset-fashion-mnist")) GTEST_SKIP() << run.errors;
  ASSERT_EQ(run.lines.size(), 10U) << run.errors;
  EXPECT_GE(run.last("val_accuracy"), 0.80);
  EXPECT_EQ(run.last("parameters"), 134'794);
}

std::optional<std::string> python_with_numpy(const TempFolder& folder) {
  for (const char* python : {"/usr/bin/python3", "python3"}) {
    if (Process({"env", python, "-c", "import numpy"}, folder).finish().status == 0) return python;
  }
  return std::nullopt;
}

TEST(Program, NumPyReproducesTheValidationMetricsFromTheWeights) {
  const TempFolder folder;
  const auto python = python_with_numpy(folder);
  if (!python) GTEST_SKIP() << "needs Python with NumPy (Debian: python3-numpy)";
  folder.write("trial/flowers.csv", flowers_csv(300));
  for (const auto& [target, metric] : {std::pair{"species", "val_accuracy"}, {"price", "val_mae"}}) {
    const ProcessResult run = run_worker({"--data=trial/flowers.csv", "--target", target, "--units=[16, 8]",
                                          "--dropout=0.1", "--save_weights=True"},
                                         folder, {"SWEEP_TRIAL_DIR=trial"});
    const ProcessResult numpy =
        Process({*python, WORKER_PREDICT_SCRIPT, "trial/weights.npz", "trial/flowers.csv"}, folder).finish();
    ASSERT_EQ(numpy.status, 0) << numpy.errors;
    EXPECT_NEAR(numpy.last(metric) / run.last(metric), 1, 1e-5);
    EXPECT_NEAR(numpy.last("val_loss") / run.last("val_loss"), 1, 1e-5);
  }
}

}  // namespace
}  // namespace worker::test
