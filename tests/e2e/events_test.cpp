// `run --events` and `run --parent`, on which front ends build.

#include <csignal>

#include "orchestrator/base/text.h"
#include "orchestrator/model/json.h"
#include "support/project.h"

namespace sweep::test {
namespace {

class Events : public Project {
 protected:
  // Each event of these kinds, with only the named keys.
  static std::vector<std::string> select(const std::string& lines, const std::string& kind,
                                         const std::vector<std::string>& keys) {
    std::vector<std::string> found;
    for (const std::string_view line : split(trim(lines), '\n')) {
      const Fields event = parse_json(line).value().fields();
      if (field(event, "event").argument() != kind) continue;
      std::vector<std::string> values;
      values.reserve(keys.size());
      for (const std::string& key : keys) values.push_back(field(event, key).json());
      found.push_back(join(values, " "));
    }
    return found;
  }
};

TEST_F(Events, TellOfEachTrialTheBestAndTheEnd) {
  write_sweep("metric: loss\nodd_key: 1\nparameters: {x: [2, 1, 3]}",
              "report 1 9; report 2 $x; [ $x != 3 ] || { echo broken >&2; exit 1; }");
  const Result run = sh("sweep run s.yaml --events -");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(select(run.out, "start", {"sweep", "total", "finished", "metric", "varying"}),
              ElementsAre(R"("s" 3 0 "loss" ["x"])"));
  EXPECT_THAT(select(run.out, "epoch", {"trial", "epoch", "objective"}),
              ::testing::IsSupersetOf({"0 1 9.0", "1 2 1.0"}));
  EXPECT_THAT(
      select(run.out, "trial_end", {"trial", "state", "objective", "finished", "error_tail"}),
      ElementsAre(R"(0 "completed" 2.0 1 "")", R"(1 "completed" 1.0 2 "")", R"(2 "failed" null 3 "broken")"));
  EXPECT_THAT(select(run.out, "best", {"trial"}), ElementsAre("0", "1"));
  EXPECT_THAT(select(run.out, "warning", {"text"}), ::testing::Contains(HasSubstr("odd_key")));
  EXPECT_THAT(select(run.out, "end", {"status"}), ElementsAre("1"));

  sh("sweep resume --events log; sweep resume --events log; sweep run missing.yaml --events log");
  EXPECT_THAT(select(folder_.read("log"), "start", {"finished", "failed"}), ElementsAre("3 1", "3 1"));
  EXPECT_THAT(select(folder_.read("log"), "error", {"text"}), ElementsAre(HasSubstr("missing.yaml")));
  EXPECT_THAT(sh("sweep resume --events sweeps.db").err, HasSubstr("is the database"));
  EXPECT_EQ(sh("sweep resume --events - --format json").status, 2);
}

TEST_F(Events, AReaderThatStallsOrLeavesDoesNotHoldUpTheTrials) {
  write_sweep("metric: loss\nparameters: {x: [1, 2]}", "for i in $(seq 2000); do report $i $x; done");
  Job& run = start("sh -c 'sweep run s.yaml --events - | until [ -e go ]; do sleep 0.02; done'");
  ASSERT_TRUE(wait_for_sql("SELECT count(*) FROM trials WHERE state = 'completed'", "2"));
  folder_.write("go", "");
  EXPECT_THAT(run.wait().err, HasSubstr("2 completed"));
}

TEST_F(Events, ARunStopsWithItsParent) {
  write_sweep("parameters: {x: 1}", "touch began; await never");
  Job& parent = start("sh -c 'sweep run s.yaml --parent $$; true'");
  ASSERT_TRUE(wait_for_file("began"));
  parent.signal(SIGKILL);
  EXPECT_TRUE(wait_for_sql("SELECT reason FROM trials", "stopped"));
  EXPECT_THAT(sh("sweep resume --parent 0").err, HasSubstr("did not start this one"));
}

}  // namespace
}  // namespace sweep::test
