#include "support/project.h"

namespace sweep::test {
namespace {

using Replicating = Project;

// In the sweep, x = 2 is lucky. On other seeds it is far behind.
const std::string kLuckyWinner = R"sh(
  [ $SWEEP_NAME = s ] && [ $x = 2 ] && report 1 0 || report 1 $((1000 * x + SWEEP_SEED % 50)))sh";

TEST_F(Replicating, ExposesALuckyWinnerAndLeavesTheRankingAlone) {
  write_sweep("metric: loss\nearly_terminate: hyperband\nparameters: {x: [1, 2, 3, 4]}", kLuckyWinner);
  output_of("sweep run s.yaml");
  const std::string views = "sweep top --format json; sweep status | grep best; sweep export";
  const std::string before = output_of(views);
  const Value result = json_of("sweep replicate -j 2");
  EXPECT_EQ(field(result.fields(), "verdict").argument(), "clear");
  EXPECT_EQ(field(result.fields(), "winner").integer(), 0);
  const std::vector<Value> rows = field(result.fields(), "rows").items();
  ASSERT_EQ(rows.size(), 3);
  EXPECT_EQ(field(rows[1].fields(), "trial").integer(), 1);
  EXPECT_GT(field(rows[1].fields(), "low").real(), 1900);
  EXPECT_EQ(output_of(views), before);
  EXPECT_THAT(output_of("sweep status"), HasSubstr("Clear: on new seeds, trial 0"));
  EXPECT_EQ(sql("SELECT count(DISTINCT trial_seed) FROM trials"), "19");

  EXPECT_THAT(sh("sweep replicate -n 2 --seeds 6").err, HasSubstr("Clear"));
  EXPECT_EQ(folder_.lines("started").size(), 4 + 15 + 2);
  output_of("sweep delete --sweep s");
  EXPECT_EQ(sql("SELECT count(*) FROM trials"), "0");
}

TEST_F(Replicating, ATrialStoppedOnAPlateauIsALeaderAndChangedCodeIsRefused) {
  write_sweep("metric: loss\nearly_terminate: {type: patience, patience: 1}\nparameters: {x: [1, 2]}",
              "for n in 1 2 3 4; do report $n $((100 * x + SWEEP_REPEAT - (x - 1) * n)); done");
  output_of("sweep run s.yaml");
  EXPECT_THAT(output_of("sweep replicate --seeds 2 --format json"),
              StartsWith(R"({"verdict": "clear", "winner": 0,)"));
  const Result edited = sh("echo '# edited' >>trial.sh; sweep replicate --seeds 2");
  EXPECT_EQ(edited.status, 2);
  EXPECT_THAT(edited.err, HasSubstr("sweep delete --sweep s+replicates"));
}

TEST_F(Replicating, WarnsAndGivesNoVerdictIfTheSeedIsIgnored) {
  write_sweep("metric: loss\nparameters: {x: [1, 2]}", "report 1 $x");
  output_of("sweep run s.yaml");
  const Result run = sh("sweep replicate --seeds 2 --format json");
  EXPECT_THAT(run.out, HasSubstr(R"("verdict": "tie")"));
  EXPECT_THAT(run.err, HasSubstr("ignore its seed"));
}

TEST_F(Replicating, ASeedParameterGetsNewValuesAndMakesNoSecondLeader) {
  write_sweep("metric: loss\nparameters: {x: [1, 2], seed: [1, 2]}",
              R"sh(report 1 $((100 * x + ${2#*=} % 7)); echo $2 >>seeds)sh");
  output_of("sweep run s.yaml");
  EXPECT_EQ(output_of("sweep replicate --seeds 3 --format csv | cut -d, -f1 | xargs"), "trial 0 2");
  EXPECT_EQ(output_of("sort -u seeds | wc -l"), "8");
}

TEST_F(Replicating, GoesOnAfterAKillAndALeaderThatFailsCannotWin) {
  write_sweep("metric: loss\nparameters: {x: [1, 2]}", R"sh(
    [ $SWEEP_TRIAL-$SWEEP_ATTEMPT = 2-1 ] && touch hanging && await never
    [ $x-$SWEEP_REPEAT = 1-1 ] && exit 1
    report 1 $((100 * x + SWEEP_REPEAT)))sh");
  output_of("sweep run s.yaml");
  Job& run = start("sweep replicate --seeds 3");
  ASSERT_TRUE(wait_for_file("hanging"));
  run.signal(SIGKILL);
  run.wait();
  const Result again = sh("sweep replicate --seeds 3 --format json");
  EXPECT_EQ(again.status, 1);
  EXPECT_THAT(again.out, StartsWith(R"({"verdict": "tie", "winner": 1,)"));
  EXPECT_THAT(again.out, HasSubstr("unreliable"));
  EXPECT_EQ(folder_.lines("started").size(), 2 + 6 + 1);
}

TEST_F(Replicating, UsesTheSnapshotAndCanBeStopped) {
  write_sweep("metric: loss\nsnapshot: true\nparameters: {x: [1, 2]}",
              "[ -e hang ] && touch hanging && await never\n" + kLuckyWinner);
  output_of("sweep run s.yaml; echo 'exit 1' >trial.sh; touch hang");
  Job& run = start("sweep replicate --seeds 2");
  ASSERT_TRUE(wait_for_file("hanging"));
  EXPECT_THAT(sh("sweep stop").err, HasSubstr("`sweep replicate` goes on"));
  EXPECT_EQ(run.wait().status, 128 + SIGINT);
  output_of("rm hang; sweep resume --sweep s+replicates");
  EXPECT_EQ(sql("SELECT count(*), min(state), max(state) FROM trials"), "6|completed|completed");
}

}  // namespace
}  // namespace sweep::test
