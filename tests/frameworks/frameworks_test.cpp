#include "orchestrator/base/quote.h"
#include "support/project.h"

namespace sweep::test {
namespace {

const std::string kScripts = SOURCE_FOLDER "/tests/frameworks/";
const std::string kConfigs = SOURCE_FOLDER "/configs/";

// Real libraries, from the environment that `scripts/test --all` makes.
class Frameworks : public Project {
 protected:
  void SetUp() override {
    const auto prefix = environment_variable("CLEANSWEEP_FRAMEWORKS");
    if (!prefix) GTEST_SKIP() << "Keras and PyTorch are swept by scripts/test --all";
    variables_["PATH"] = *prefix + "/bin:" + variables_["PATH"];
    variables_["PYTHONDONTWRITEBYTECODE"] = "1";
  }

  void run(const std::string& file, const std::string& options) {
    const Result result = sh("sweep run " + shell_word(file) + " " + options);
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.err, HasNoWarning());
  }

  void run_cold_and_warm(const std::string& file, const std::string& options) {
    run(file, options + " --sweep warm");
    run(file, options + " --sweep cold --set preload=");
    EXPECT_EQ(sql("SELECT DISTINCT sweep, warm FROM attempts ORDER BY 1"), "cold|0\nwarm|1");
    const auto metrics_of = [&](const std::string& name) {
      return sql(
          "SELECT trial, epoch, name, quote(value) FROM metrics WHERE name NOT LIKE '%seconds' AND sweep = "
          "'" +
          name + "' ORDER BY 1, 2, 3");
    };
    EXPECT_NE(metrics_of("warm"), "");
    EXPECT_EQ(metrics_of("warm"), metrics_of("cold"));
  }

  // Each script saves its library's own record as history.json. Returns three counts, as "A|B|C": the values
  // in that file, those of them that we stored within the tolerance, and the epochs that we stored.
  std::string compare_with_history(const std::string& sweep, int trial, double tolerance) {
    const std::string which = "sweep = '" + sweep + "' AND trial = " + std::to_string(trial);
    return sql("SELECT count(*), sum(abs(m.value - v.value) <= " + std::to_string(tolerance) +
               " * max(1, abs(v.value))), "
               "(SELECT epochs FROM trials WHERE " +
               which + ") FROM json_each(readfile('sweeps.db.d/" + sweep + "/" + std::to_string(trial) +
               "/history.json')) AS h, json_each(h.value) AS v LEFT JOIN metrics AS m ON " + which +
               " AND m.name = h.key AND m.epoch = v.key + 1");
  }
};

TEST_F(Frameworks, KerasMetricsMatchItsHistoryColdAndWarm) {
  run_cold_and_warm(kScripts + "keras.yaml", "");
  // Two fits of 3 and 1 epochs, with 4 metrics: printed to four places, or exact through the callback.
  EXPECT_EQ(compare_with_history("warm", 0, 0.000051), "16|16|4");
  EXPECT_EQ(compare_with_history("warm", 1, 0.000051), "16|16|4");
  EXPECT_EQ(compare_with_history("warm", 2, 0), "16|16|4");
  EXPECT_EQ(sql("SELECT count(*) FROM attempts WHERE startup_seconds > 0"), "6");
  EXPECT_EQ(sql("SELECT count(*) FROM metrics WHERE sweep = 'warm' AND name IN ('train_seconds', "
                "'val_seconds') AND value > 0"),
            "8");
}

TEST_F(Frameworks, UnseededWarmTrialsDiffer) {
  folder_.write("t.py",
                "import sys, keras, tensorflow as tf\nsys.argv\n"
                "print(float(keras.random.uniform(())), float(tf.random.uniform(())), "
                "keras.initializers.GlorotUniform()((1, 1)).numpy(), sep='\\n')");
  folder_.write("u.py", "import sys, torch\nsys.argv\nprint(torch.rand(1).item())");
  folder_.write("s.yaml", "parameters: {x: [1, 2]}");
  run("s.yaml", "--set program=t.py --set 'preload=[tensorflow, keras]' --sweep t");
  run("s.yaml", "--set program=u.py --set preload=torch --sweep u");
  EXPECT_EQ(output_of("cat sweeps.db.d/*/*/*.log | grep -E '^[][0-9.e -]+$' | sort -u | wc -l"), "8");
}

TEST_F(Frameworks, TheKerasLoopExampleRunsUnchanged) {
  run(kConfigs + "keras-loop.yaml", "--set run_cap=2 --set parameters.EPOCHS=2");
  EXPECT_EQ(sql("SELECT count(*), min(epochs), max(epochs), min(objective) > 0.6 FROM trials"), "2|2|2|1");
}

TEST_F(Frameworks, ThePyTorchExampleIsTheSameColdAndWarm) {
  run_cold_and_warm(kConfigs + "pytorch.yaml", "--set run_cap=2 -j 2");
  EXPECT_EQ(sql("SELECT group_concat(DISTINCT name), max(epoch) FROM metrics"), "train_loss,val_acc|5");
}

TEST_F(Frameworks, LightningReportsThroughItsBarOrOurCallback) {
  run(kScripts + "lightning.yaml", "");
  EXPECT_EQ(compare_with_history("lightning", 0, 0.006), "3|3|3");
  EXPECT_EQ(compare_with_history("lightning", 1, 0), "3|3|3");
}

TEST_F(Frameworks, XGBoostAndLightGbmMetricsMatchTheirOwnRecords) {
  run(kScripts + "boosting.yaml", "");
  EXPECT_EQ(compare_with_history("boosting", 0, 0.00001), "10|10|5");
  EXPECT_EQ(compare_with_history("boosting", 1, 0.00001), "10|10|5");
}

TEST_F(Frameworks, TheHelperInstallsWithPipAndFeedsPandas) {
  run(kConfigs + "shell.yaml", "");
  output_of("cp -r " + shell_word(SOURCE_FOLDER "/python") +
            " source && python -m pip install -q --no-index --no-build-isolation --target site ./source");
  EXPECT_EQ(
      output_of(
          "PYTHONPATH=site python -c \"import cleansweep, pandas; "
          "print(pandas.DataFrame(cleansweep.results()).nsmallest(1, 'objective')['params.rate'].item())\""),
      "0.3");
}

}  // namespace
}  // namespace sweep::test
