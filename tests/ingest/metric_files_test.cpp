#include "orchestrator/ingest/files/metric_files.h"

#include <gmock/gmock.h>

#include <fstream>

#include "ingest/transcript.h"
#include "support/files.h"

namespace sweep::test {
namespace {

class MetricFilesTest : public ::testing::Test {
 protected:
  void start(const std::string& pattern = "m*", const MetricFiles::EarlierAttempts& earlier = {}) {
    files_.emplace(std::vector{(folder_ / pattern).string()}, seen_.collector, earlier);
  }
  void append(const std::string& name, const std::string& text) {
    std::ofstream(folder_ / name, std::ios::app) << text;
  }
  std::string poll() {
    while (files_->read(1)) {
    }
    return seen_.text(false);
  }
  std::string finish(bool succeeded = true) {
    files_->finish(succeeded, 2);
    seen_.finish(succeeded, 2);
    return seen_.text(false);
  }

  TempFolder folder_;
  Transcript seen_{{}, {"loss"}};
  std::optional<MetricFiles> files_;
};

class MetricFileLayout : public MetricFilesTest, public ::testing::WithParamInterface<const char*> {};

TEST_P(MetricFileLayout, GivesTheSameEpochs) {
  start();
  folder_.write("metrics", GetParam());
  EXPECT_EQ(finish(), "1 loss=0.5 | 2 loss=0.25");
  EXPECT_EQ(seen_.problems, "");
}

INSTANTIATE_TEST_SUITE_P(
    AsPeopleWriteThem, MetricFileLayout,
    ::testing::Values("epoch,loss\n0,0.5\n1,0.25\n", "\uFEFFEpoch, loss\r\n1, 0.5\r\n\r\n2, 0.25",
                      "# a comment\nepoch;loss;note\n1;0,5;\"a\nb\"\n2;0,25;c\n",
                      "epoch\tother\tloss\r1\t\t0.5\r2\t\t0.25\r",
                      ",loss\n0,0.5\n1,\"tensor(0.25, device='cpu')\"\n",
                      "epoch,loss\n1,0.5\nepoch,loss\n2,0.25\n",
                      "{\"epoch\": 1, \"loss\": 0.5}\n{\"epoch\": 2, \"loss\": 0.25, \"note\": \"} {\"}",
                      "[\n {\n  \"loss\": 0.5\n },\n {\n  \"loss\": 0.25\n }\n]\n", "{\"loss\": [0.5, 0.25]}",
                      "{\"global_step\": 9, \"log_history\": [{\"epoch\": 1, \"loss\": 0.5}, {\"epoch\": 2, "
                      "\"loss\": 0.25}]}"));

TEST_F(MetricFilesTest, WaitsForATornLastRecordAndDropsItIfTheTrialDied) {
  start();
  append("m.csv", "epoch,loss\n1,0.5\n2,0.2");
  EXPECT_EQ(poll(), "1 loss=0.5");
  append("m.csv", "5\n3,0.1");
  EXPECT_EQ(poll(), "1 loss=0.5 | 2 loss=0.25");
  EXPECT_EQ(finish(false), "1 loss=0.5 | 2 loss=0.25");
}

TEST_F(MetricFilesTest, FollowsARewriteWithNewColumnsAndAChangedValue) {
  start();
  folder_.write("m.csv", "epoch,loss\n1,5\n2,4\n");
  poll();
  folder_.write("m.csv", "acc,epoch,loss\n,1,5\n,2,3\n1,3,2\n");
  EXPECT_EQ(finish(), "1 loss=5 | 2 loss=3 | 3 acc=1 loss=2");
}

TEST_F(MetricFilesTest, IgnoresWhatEarlierTrialsLeft) {
  folder_.write("m-old.csv", "epoch,stale\n1,9\n");
  folder_.write("m-shared.csv", "epoch,loss\n1,9\n2,9\n3,9\n");
  start();
  EXPECT_EQ(poll(), "");
  append("m-shared.csv", "1,0.5\n");
  EXPECT_EQ(finish(), "1 loss=0.5");
}

TEST_F(MetricFilesTest, ASingleRowIsAFinalResult) {
  start();
  seen_.reader.feed("Epoch 1 acc: 0.1\nEpoch 2 acc: 0.2\n", Stream::kOutput, 1);
  folder_.write("m.json", R"({"loss": NaN, "test": {"acc": 0.5}, "classes": [{"f1": 1}, {"f1": 0}]})");
  poll();
  EXPECT_EQ(finish(), "1 acc=0.1 | 2 acc=0.2 loss=nan test.acc=0.5");
}

TEST_F(MetricFilesTest, RowsByStepMakeACurveAndBeatTheOutput) {
  start();
  seen_.reader.feed("step 10 loss: 0.5\n", Stream::kOutput, 1);
  folder_.write("m.jsonl", "{\"iteration\": 20, \"loss\": 0.51}\n{\"iteration\": 40, \"loss\": 0.26}\n");
  EXPECT_EQ(finish(), "1 loss=0.26");
  EXPECT_EQ(seen_.steps_text(), "loss 20=0.51 40=0.26");
}

TEST_F(MetricFilesTest, OneNameInTwoFilesIsKeptApart) {
  start("**/*.csv");
  folder_.write("a/b/test.csv", "epoch,loss\n1,2\n");
  folder_.write("a/b/train.csv", "epoch,loss\n1,1\n");
  EXPECT_EQ(finish(), "1 loss=1 test/loss=2");
  EXPECT_THAT(seen_.problems, ::testing::HasSubstr("two files give 'loss'"));
}

TEST_F(MetricFilesTest, NamesTheFileAndLineOfWhatItSkips) {
  start();
  folder_.write("m1.csv", "epoch,loss\n1,0.5\n2,0.4,7\n3,0.3\n");
  folder_.write("m2.jsonl", "{\"epoch\": 2, \"ac\n{\"epoch\": 3, \"acc\": 1}\n");
  folder_.write("m3.csv", "1,2\n");
  folder_.write("m4.csv", "a,b\n\"" + std::string(300'000, 'x'));
  folder_.write("m5.csv", std::string("\xFF\xFE"
                                      "a\0",
                                      4));
  folder_.write("m6.tfevents", "not a record of events");
  EXPECT_EQ(finish(), "1 loss=0.5 | 3 loss=0.3 acc=1");
  for (const char* problem :
       {"m1.csv, line 3: the row has 3 cells", "m2.jsonl, line 1: the object is never closed",
        "m3.csv, line 1: its first row must name", "m4.csv, line 2: a row is longer than the limit",
        "m5.csv: it is not UTF-8", "m6.tfevents, record 1: the record is damaged"})
    EXPECT_THAT(seen_.problems, ::testing::HasSubstr(problem));
}

TEST_F(MetricFilesTest, SaysSoIfNoFileWasWritten) {
  start();
  finish();
  EXPECT_THAT(seen_.problems, ::testing::HasSubstr("it wrote no file"));
}

TEST_F(MetricFilesTest, RowsThatAKilledAttemptLeftInItsOwnFolderAreCounted) {
  folder_.write("m.csv", "loss\n5\n4\n");
  start("m*", {folder_.path(), 1});
  append("m.csv", "3\n");
  EXPECT_EQ(finish(), "2 loss=4 | 3 loss=3");
}

TEST_F(MetricFilesTest, AListThatTrialsShareGivesOnlyItsNewRows) {
  folder_.write("m.json", R"([{"loss": 9}])");
  start();
  folder_.write("m.json", R"([{"loss": 9}, {"loss": 2}])");
  EXPECT_EQ(finish(), "1 loss=2");
}

TEST_F(MetricFilesTest, ASharedFileThatBeginsWithAnotherTrialsRowsIsReadWholeWithAWarning) {
  folder_.write("m.csv", "epoch,loss\n1,5\n");
  start();
  folder_.write("m.csv", "epoch,loss\n1,5\n2,4\n");
  EXPECT_EQ(finish(), "1 loss=5 | 2 loss=4");
  EXPECT_THAT(seen_.problems, ::testing::HasSubstr("rows that another trial left"));
}

TEST_F(MetricFilesTest, ALoneRowIsFinalEvenIfItNamesAnEarlierEpoch) {
  start();
  seen_.reader.feed("Epoch 1 acc: 0.1\nEpoch 2 acc: 0.2\n", Stream::kOutput, 1);
  folder_.write("m.json", R"({"epoch": 1, "loss": 7})");
  EXPECT_THAT(finish(), ::testing::EndsWith("2 acc=0.2 loss=7"));
}

TEST_F(MetricFilesTest, RowsThatSumUpTheOthersAreSkipped) {
  start();
  folder_.write("m.csv", "run,loss\n1,3\n2,1\nmean,2\nstd,1.4\n");
  EXPECT_EQ(finish(), "1 run=1 loss=3 | 2 run=2 loss=1");
}

TEST_F(MetricFilesTest, AnObjectiveThatIsNoNumberGetsAWarningUnlessItIsMissing) {
  start();
  append("m.csv", "epoch,loss,note\n1,n/a,text\n2,0.5,text\n");
  poll();
  EXPECT_EQ(seen_.problems, "");
  append("m.csv", "3,about 0.2,text\n");
  EXPECT_EQ(finish(), "2 loss=0.5");
  EXPECT_THAT(seen_.problems, ::testing::HasSubstr("values of 'loss' that are not numbers"));
}

TEST_F(MetricFilesTest, TwoFilesThatDisagreeGetAWarning) {
  start();
  folder_.write("m-a.csv", "epoch,loss\n1,3\n2,2\n");
  folder_.write("m-b.csv", "epoch,loss\n1,7\n2,6\n");
  finish();
  EXPECT_THAT(seen_.problems, ::testing::HasSubstr("different values of 'loss'"));
}

}  // namespace
}  // namespace sweep::test
