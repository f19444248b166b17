#include <fmt/format.h>

#include "frameworks/offline.h"
#include "support/slow_lines.h"

namespace sweep::test {
namespace {

// Each script marks the line that gets slower with the comment "slow".
class RealSlowdowns : public Offline {
 protected:
  RealSlowdowns() : Offline("slowdowns") {
    // A build may compete for the CPUs. Without the machine's sensors, it is not taken for the cause.
    variables_["SWEEP_SENSOR_ROOT"] = folder_ / "none";
    variables_["OMP_NUM_THREADS"] = "1";
  }

  void expect_slow_line(const std::string& function, const std::string& script, const std::string& arguments,
                        const ::testing::Matcher<std::string>& piled_up = ::testing::_) {
    const std::string line = output_of(fmt::format("grep -n '# slow' {} | cut -d: -f1", script));
    const auto is_right = ::testing::Pair(fmt::format("{} {}:{}", function, script, line), piled_up);
    std::pair<std::string, std::string> found;
    // A burst of other work can hide a slowdown of a few seconds. The benchmark says how often the first run
    // is right.
    for (int run = 0; run < 3 && !::testing::Value(found, is_right); ++run) {
      output_of(fmt::format("rm -rf sweeps.db*; sweep watch -- python {} {}", script, arguments));
      found = {slow_line_in(json_of("sweep doctor")),
               sql("SELECT profile ->> 4 FROM profile_record ORDER BY first_epoch DESC LIMIT 1")};
    }
    EXPECT_THAT(found, is_right);
  }

  // The row of `sweep profile --ops` for this operation.
  Fields operation(const std::string& name) {
    const Value rows = json_of("sweep profile 0 --ops -o trace.json");
    EXPECT_THAT(output_of("python " SOURCE_FOLDER "/tests/support/check_trace.py trace.json"),
                HasSubstr(name));
    for (const Value& row : rows.items()) {
      if (field(row.fields(), "name").argument() == name) return row.fields();
    }
    return {};
  }
};

TEST_F(RealSlowdowns, AGraphThatGrowsInTheLoop) {
  expect_slow_line("clip_weights", "graph.py", "24 10", HasSubstr("operations in TensorFlow graphs"));
}

TEST_F(RealSlowdowns, AKerasCallbackThatKeepsEverything) {
  expect_slow_line("on_epoch_end", "callback.py", "12 30", HasSubstr("items in the list `self.seen`"));
}

TEST_F(RealSlowdowns, LossesThatKeepTheirGraphs) {
  expect_slow_line("running_mean", "losses.py", "16 80",
                   ::testing::AllOf(HasSubstr("tensors that hold their history, in the list `losses`"),
                                    HasSubstr("the history that the tensor `total`")));
}

TEST_F(RealSlowdowns, ALoaderThatSlowsInItsWorkers) {
  expect_slow_line("read_shard", "loader.py", "7 5 8");
  EXPECT_THAT(output_of("sweep doctor"), HasSubstr("in the data loader's workers"));
  const Fields row = operation("aten::addmm");
  EXPECT_EQ(field(row, "normal_calls").real(), 3 * 32);
  EXPECT_EQ(field(row, "slow_calls").real(), 3 * 32);

  output_of("sed -i 's/if is_remote/if False/' loader.py");
  EXPECT_THAT(sh("sweep profile 0 --ops").err, HasSubstr("The slowdown did not come back"));
}

TEST_F(RealSlowdowns, AKerasDatasetThatSlows) {
  expect_slow_line("__getitem__", "dataset.py", "8 6 20");
}

TEST_F(RealSlowdowns, Retracing) {
  expect_slow_line("train_epoch", "retracing.py", "8 5 20", HasSubstr("retracings of TensorFlow functions"));
  const Fields row = operation("tf.function-graph_building");
  EXPECT_EQ(field(row, "normal_calls").real(), 0);
  EXPECT_EQ(field(row, "slow_calls").real(), 20);
}

}  // namespace
}  // namespace sweep::test
