#include <gmock/gmock.h>

#include "ingest/transcript.h"

namespace sweep::test {
namespace {

using ::testing::HasSubstr;

// Feeds one tagged line each second, starting at second 1.
std::string read(const std::vector<std::string>& objects, const Trial& trial = {}, bool succeeds = true) {
  Transcript transcript(trial, {"loss"});
  Seconds now = 0;
  for (const std::string& object : objects)
    transcript.reader.feed("@sweep {" + object + "}\n", Stream::kOutput, ++now);
  transcript.finish(succeeds, ++now);
  return transcript.text() + transcript.problems;
}

TEST(MetricLine, NumbersAreReadExactly) {
  EXPECT_EQ(
      read(
          {R"("a": -7.539e-05, "b": 888.33, "c": .98, "d": NaN, "e": -Infinity, "f": inf, "g": true, "h": "2")"}),
      "1 1s a=-7.539e-05 b=888.33 c=0.98 d=nan e=-inf f=inf g=1 h=2");
}

// A tab is not accepted by the quick parser for plain lines, so it selects the general one.
TEST(MetricLine, PlainLinesMeanTheSameToBothParsers) {
  for (const std::string object :
       {R"("epoch": 2, "seconds": 0.5, "a": -1e-3)", R"("a":1,"a":2)", R"("a b" : .5 , "": 1)",
        R"("a": 1e, "loss": -)", R"("a": 1,)", R"("a": 1 2)", R"("epoch": -1)", R"("step": 3, "it's": 007)",
        R"("a": 1} {"b": 2)"}) {
    const auto without_line = [](const std::string& text) { return text.substr(0, text.find("'@sweep")); };
    EXPECT_EQ(without_line(read({object})), without_line(read({"\t" + object}))) << object;
  }
}

TEST(MetricLine, MayBeAPythonDictAndMayNest) {
  EXPECT_EQ(read({R"('val': {'acc': 0.5}, 'note': 'it\'s "}"', 'none': None, 'list': [1])"}),
            "1 1s val.acc=0.5");
  EXPECT_EQ(read({"'a': np.float32(0.3), 'b': tensor(0.5, device='cuda:0'), 'c': 1"}),
            "1 1s a=0.3 b=0.5 c=1");
}

TEST(MetricLine, CountsAfterAnUnfinishedBarAndWithoutALineBreak) {
  Transcript transcript;
  transcript.reader.feed(
      "mail me@sweep.org\n 40%|##  \r 80%|####@sweep {\"a\": 1}\x1b[0m\r\n@sweep{\"a\": 2}", Stream::kOutput,
      1);
  transcript.reader.feed("+ echo @sweep {\"a\": 9}\n", Stream::kErrors, 2);
  transcript.finish(true, 3);
  EXPECT_EQ(transcript.text() + transcript.problems, "1 1s a=1 | 2 2s a=2");
}

TEST(MetricLine, ThatCannotBeUsedGetsAWarning) {
  EXPECT_THAT(read({"loss=1"}), HasSubstr("not a JSON object"));
  EXPECT_THAT(read({R"("epoch": -1)"}), HasSubstr("'epoch' must be a number"));
  EXPECT_THAT(read({R"("seconds": NaN)"}), HasSubstr("'seconds' must be a number"));
  EXPECT_THAT(read({"\"a\": " + std::string(10'000, '[')}), HasSubstr("not a JSON object"));
  EXPECT_THAT(read({"\"" + std::string(300, 'n') + "\": 1"}), HasSubstr("up to 200 bytes"));
  EXPECT_THAT(read({"loss: 5", "loss: null"}), HasSubstr("last value of 'loss' is 'null'"));
  EXPECT_THAT(read({"epoch: 1", "epoch: 2", "epoch: 1"}), HasSubstr("start over"));
  std::vector<std::string> many;
  for (int i = 0; i <= 1000; ++i) many.push_back(fmt::format("m{}: 1", i));
  EXPECT_THAT(read(many), HasSubstr("ignored 'm1000': the limit is 1000"));
}

TEST(Epochs, WithTheSameNumberMergeAndTheTimeRunsToTheLastLine) {
  EXPECT_EQ(read({"epoch: 1, a: 1", "epoch: 1, a: 2", "epoch: 2, a: 3"}), "1 2s a=2 | 2 1s a=3");
  EXPECT_EQ(read({"epoch: 1, seconds: 9", "epoch: 1, a: 2"}), "1 9s a=2");
}

TEST(Epochs, FromZeroShiftAndFractionsRoundUp) {
  EXPECT_EQ(read({"epoch: 0", "epoch: 1"}), "1 1s | 2 1s");
  EXPECT_EQ(read({"epoch: 3"}, {.numbering = Numbering::kFromZero, .epochs = 3}), "4 1s");
  EXPECT_EQ(read({"epoch: 0.5", "epoch: 1.0", "epoch: 1.5"}), "1 2s | 2 1s");
}

TEST(Epochs, AreNotEndedBySteps) {
  EXPECT_EQ(read({"step: 1, a: 1", "step: 2, a: 2", "epoch: 1, b: 3"}), "1 3s step=2 a=2 b=3");
  EXPECT_EQ(read({"step: 1, a: 1", "step: 2, a: 2"}), "1 3s step=2 a=2");
  EXPECT_EQ(read({"epoch: 1, a: 1", "step: 9, a: 2"}, {}, false), "1 1s a=1");
  EXPECT_EQ(read({"epoch: 1, a: 1", "step: 9, a: 2, test: 3"}), "1 1s a=1 step=9 test=3");
}

TEST(Epochs, TakeAFinalScoreWithoutGettingLonger) {
  EXPECT_EQ(read({"epoch: 2, a: 1", "test: 5"}), "2 1s a=1 test=5");
  // Resumed from a checkpoint of the last epoch, with only the test left to do.
  EXPECT_EQ(read({"test: 5"}, {.numbering = Numbering::kFromOne, .epochs = 10}), "10 test=5");
}

TEST(Epochs, LeaveOutTimeSpentSuspended) {
  Transcript transcript;
  transcript.collector.tracker().clock().note_suspension();
  transcript.reader.feed("@sweep {seconds: 600}\n@sweep {seconds: 5}\n", Stream::kOutput, 2);
  EXPECT_EQ(transcript.text(), "1 2s | 2 5s");
}

TEST(Epochs, ThatArriveTogetherShareTheTime) {
  Transcript transcript;
  transcript.reader.feed("@sweep {a: 1}\n@sweep {a: 2}\n", Stream::kOutput, 10);
  transcript.reader.feed("@sweep {a: 3}\n@sweep {a: 4}\n@sweep {a: 5}\n", Stream::kOutput, 22);
  EXPECT_EQ(transcript.text(), "1 5s a=1 | 2 5s a=2 | 3 4s a=3 | 4 4s a=4 | 5 4s a=5");
}

TEST(MetricLine, TheObjectiveIsKeptPastTheLimitOnMetrics) {
  std::string many;
  for (int i = 0; i < 1200; ++i) many += fmt::format("m{}: 1, ", i);
  EXPECT_THAT(read({many + "loss: 0.5"}), HasSubstr(" m999=1 loss=0.5"));
  EXPECT_THAT(read({many + "step: 1", "loss: 0.5, m0: 2"}),
              ::testing::AllOf(HasSubstr(" m0=2 "), HasSubstr("loss=0.5")));
}

TEST(MetricLine, EachKindOfProblemGetsItsWarning) {
  EXPECT_THAT(read({"loss=1", R"("epoch": -1)"}),
              ::testing::AllOf(HasSubstr("not a JSON object"), HasSubstr("'epoch' must be a number")));
}

TEST(MetricLine, IsNotCountedAgainInAShellsTrace) {
  Transcript transcript;
  transcript.reader.feed(
      "+ echo '@sweep {a: 1}'\n@sweep {a: 1}\n++ line='@sweep {a: 2}'\n+t.sh:3> echo '@sweep {a: 2}'\n"
      "++++ @sweep {a: 2}\n+ echo 'Epoch 9 loss: 0.5'\n",
      Stream::kOutput, 2);
  EXPECT_EQ(transcript.text(false), "1 a=1 | 2 a=2");
}

class DelayedEpochs : public ::testing::Test {
 protected:
  void feed(const std::string& text, Seconds now, Seconds delay, bool fills_pipe = false) {
    transcript_.collector.tracker().clock().note_delay(delay, fills_pipe);
    transcript_.reader.feed(text + "\n", Stream::kOutput, now);
  }

  Transcript transcript_;
};

TEST_F(DelayedEpochs, HaveNoTimeOnEitherSideOfALateLine) {
  for (const auto& [now, delay] : {std::pair{1.0, 0.0}, {2, 0.05}, {3.5, 0.5}, {4, 0}, {5, 0}})
    feed("@sweep {}", now, delay);
  EXPECT_EQ(transcript_.text(), "1 1s | 2 1s | 3 nans | 4 nans | 5 1s");
}

TEST_F(DelayedEpochs, DoNotShareATimeThatWeLost) {
  feed("@sweep {}", 1, 0);
  feed("@sweep {}\n@sweep {}", 9, 8);
  EXPECT_EQ(transcript_.text(), "1 1s | 2 nans | 3 nans");
}

TEST_F(DelayedEpochs, LoseAnEarlierTimeIfTheirLastLineIsLate) {
  feed("@sweep {epoch: 1}", 1, 0);
  feed("@sweep {epoch: 1}", 9, 7);
  EXPECT_EQ(transcript_.text(), "1 nans");
}

TEST_F(DelayedEpochs, LoseAPrintedTimeIfTheOtherStreamWasBlocked) {
  feed("a flood of warnings", 5, 4, true);
  feed("@sweep {seconds: 1}", 5, 4);
  feed("@sweep {seconds: 5}", 6, 0);
  feed("@sweep {seconds: 5}", 11, 0);
  EXPECT_EQ(transcript_.text(), "1 1s | 2 nans | 3 5s");
}

TEST_F(DelayedEpochs, KeepAPrintedTimeUnlessWeBlockedTheTrial) {
  feed("@sweep {seconds: 1}", 5, 4, true);
  feed("@sweep {seconds: 5}", 6, 0);
  feed("@sweep {seconds: 1}", 7, 0);
  EXPECT_EQ(transcript_.text(), "1 1s | 2 nans | 3 1s");
}

}  // namespace
}  // namespace sweep::test
