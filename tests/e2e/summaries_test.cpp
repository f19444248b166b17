#include "support/project.h"

namespace sweep::test {
namespace {

class Summaries : public Project {};

TEST_F(Summaries, FoldsAreAveragedOrElseAWarningStays) {
  write_sweep("metric: val_loss\nparameters: {x: {values: [even, lucky]}}", R"(
[ $x = even ] && losses='3 3 3' || losses='8 6 1'
for loss in $losses; do echo "Epoch 1 val_loss: 9.0"; echo "Epoch 2 val_loss: $loss.0"; done)");
  EXPECT_THAT(sh("sweep run s.yaml").err, HasSubstr("folds: mean"));
  EXPECT_THAT(sh("sweep top").err, HasSubstr("ranked by their last value alone"));
  const Result averaged =
      sh("sweep run s.yaml --set 'metric={name: val_loss, folds: mean}' --accept-changes");
  EXPECT_THAT(averaged.err, Not(HasSubstr("several folds")));
  EXPECT_EQ(sql("SELECT objective, attempts FROM trials"), "3.0|1\n5.0|1");
}

TEST_F(Summaries, TaggedFoldsAreCountedOnAndUnequalCountsAreFlagged) {
  write_sweep("metric: {name: loss, folds: mean, summary: best}\nparameters: {x: {values: [2, 3]}}",
              "for fold in $(seq $x); do report 1 $fold; report 2 9; done");
  EXPECT_THAT(sh("sweep run s.yaml").err, HasSubstr("trial 0 has 2 folds, and trial 1 has 3"));
  EXPECT_EQ(sql("SELECT objective, epochs FROM trials"), "1.5|4\n2.0|6");
}

TEST_F(Summaries, ARowHoldsTheMetricsOfOneEpoch) {
  write_sweep("metric: {name: loss, summary: best}\nparameters: {x: {values: [1]}}", R"(
echo '@sweep {"epoch": 1, "loss": 0.25, "acc": 0.875}'; echo '@sweep {"epoch": 2, "loss": 0.75, "acc": 0.5}')");
  for (const std::string options : {"", "--sweep wandb --set metric=loss.min"}) {
    output_of("sweep run s.yaml " + options);
    const Fields row = json_of("sweep top").items().at(0).fields();
    EXPECT_EQ(field(row, "objective").real(), 0.25);
    EXPECT_EQ(field(row, "best_epoch").integer(), 1);
    EXPECT_EQ(field(field(row, "best").fields(), "acc").real(), 0.875);
    EXPECT_EQ(field(field(row, "metrics").fields(), "acc").real(), 0.5);
    EXPECT_THAT(output_of("sweep top --by acc"), HasSubstr("0.875"));
  }
}

TEST_F(Summaries, AMetricThatIsReallyNamedMinIsTakenAsItIs) {
  write_sweep("metric: loss.min\nparameters: {x: {values: [1]}}",
              R"(echo '@sweep {"loss": 1, "loss.min": 4}'; echo '@sweep {"loss": 2, "loss.min": 5}')");
  output_of("sweep run s.yaml");
  EXPECT_EQ(sql("SELECT objective FROM trials"), "5.0");
}

TEST_F(Summaries, FilesNamedAfterFoldsAreAveraged) {
  write_sweep(
      "metric: {name: loss, folds: mean}\ncwd: trial\nmetric_files: 'fold*.csv'\nparameters: {x: [1]}",
      R"(for fold in 1 2; do printf 'epoch,loss\n1,9\n2,%s\n' $fold > fold$fold.csv; done)");
  output_of("sweep run s.yaml");
  EXPECT_EQ(sql("SELECT objective, epochs FROM trials"), "1.5|4");
}

TEST_F(Summaries, AWarningAboutTheObjectiveStaysInEveryViewUntilItIsMended) {
  const std::string settings = "metric: gain\nparameters: {x: [1, 2]}\nscrape: ";
  const std::string script = "echo 'round 1 gave 9'; echo \"round 2 gave ${x}pts\"";
  write_sweep(settings + R"('round (?P<epoch>\d+) gave (?P<gain>\S+)')", script);
  const std::string warning = "'scrape' found values of 'gain' that are not plain";
  EXPECT_THAT(sh("sweep run s.yaml").err, HasSubstr(warning));
  for (const char* command : {"top", "status", "doctor"})
    EXPECT_THAT(output_of(std::string("exec 2>&1; sweep ") + command), HasSubstr(warning)) << command;
  for (const char* command : {"sweep status", "sweep doctor"})
    EXPECT_EQ(field(json_of(command).fields(), "warnings").items().size(), 1) << command;

  write_sweep(settings + R"('round (?P<epoch>\d+) gave (?P<gain>\d+)')", script);
  output_of("sweep reread");
  EXPECT_EQ(field(json_of("sweep status").fields(), "warnings").items().size(), 0);
}

}  // namespace
}  // namespace sweep::test
