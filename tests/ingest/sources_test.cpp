#include <gmock/gmock.h>

#include "ingest/transcript.h"
#include "orchestrator/base/text.h"
#include "orchestrator/ingest/capture_splitter.h"
#include "orchestrator/ingest/captured_call.h"

namespace sweep::test {
namespace {

using ::testing::HasSubstr;

// Reads output among which are a library's records, written as "> wandb" and the record's other fields.
struct Script : Transcript {
  explicit Script(std::string_view text, const ParsingRules& rules = {"loss"}, const Trial& trial = {})
      : Transcript(trial, rules) {
    for (const std::string_view line : split(text, '\n')) {
      if (!line.starts_with("> ")) {
        reader.feed(std::string(line) + "\n", Stream::kOutput, 1);
        continue;
      }
      const std::size_t blank = line.find(' ', 2);
      read_captured_call(
          fmt::format(R"({{"source": "{}", {}}})", line.substr(2, blank - 2), line.substr(blank)), collector,
          1);
    }
    finish(true, 1);
  }
  std::string epochs_text() const { return text(false); }
};

TEST(Steps, AreKeptBesideTheOneEpochOfARunThatHasNoOthers) {
  const Script script(R"(@sweep {"step": 0, "loss": 3}
@sweep {"step": 50, "loss": 2, "acc": 0.5}
@sweep {"step": 100, "loss": NaN})");
  EXPECT_EQ(script.steps_text(), "acc 50=0.5 | loss 0=3 50=2 100=nan");
  EXPECT_EQ(script.epochs_text(), "1 step=100 loss=nan acc=0.5");
}

TEST(Steps, AreFoundInFreeText) {
  EXPECT_EQ(Script("iter: 19 total_loss: 2.5 time: 0.3\niter: 39 total_loss: 1.8").steps_text(),
            "total_loss 19=2.5 39=1.8");
  EXPECT_EQ(Script("step 0: val loss 4.2\nstep 250: val loss 2.1").steps_text(), "val_loss 0=4.2 250=2.1");
  EXPECT_EQ(Script("batch 10 loss: 2.5").steps_text(), "");
}

TEST(Steps, ThatStartOverInEachEpochAreCountedOn) {
  const Script script(R"(@sweep {"epoch": 1, "step": 0, "loss": 4}
@sweep {"epoch": 1, "step": 1, "loss": 3}
@sweep {"epoch": 2, "step": 0, "loss": 2}
@sweep {"epoch": 2, "step": 1, "loss": 1})");
  EXPECT_EQ(script.steps_text(), "loss 0=4 1=3 2=2 3=1");
  EXPECT_EQ(script.problems, "");
}

TEST(Steps, ThatStartOverWithoutEpochsAreFoldsOrAWarning) {
  const std::string folds = R"(> wandb "step": 0, "values": {"loss": 4}
> wandb "step": 1, "values": {"loss": 3}
> wandb "step": 0, "values": {"loss": 2}
> wandb "step": 1, "values": {"loss": 1})";
  EXPECT_THAT(Script(folds).problems, HasSubstr("folds: mean"));
  EXPECT_EQ(Script(folds, {"loss", {}, true}).epochs_text(), "1 loss=3 | 2 loss=1");
}

TEST(Sources, ALoggedValueReachesItsEpochWhetherItComesBeforeOrAfterTheLine) {
  const std::string first = R"(> wandb "step": 0, "values": {"loss": 0.51})";
  const std::string second = R"(> wandb "step": 1, "values": {"loss": 0.41})";
  const std::string one = "Epoch 1 loss: 0.5";
  const std::string two = "Epoch 2 loss: 0.4";
  for (const auto& lines :
       {std::vector{first, one, second, two}, {one, first, two, second}, {one, first, second, two}})
    EXPECT_EQ(Script(join(lines, "\n")).epochs_text(), "1 loss=0.51 | 2 loss=0.41");
}

TEST(Sources, LoggedEpochsMayCountFromZeroWherePrintedOnesCountFromOne) {
  EXPECT_EQ(Script(R"(Epoch 1 acc: 0.1
> wandb "epoch": 0, "values": {"loss": 2}
> wandb "epoch": 1, "values": {"loss": 1}
Epoch 2 acc: 0.2)")
                .epochs_text(),
            "1 acc=0.1 loss=2 | 2 loss=1 acc=0.2");
  const Trial resumed{.numbering = Numbering::kFreeTextFromOne, .epochs = 5, .logs_from_zero = true};
  EXPECT_EQ(Script("> wandb \"epoch\": 5, \"values\": {\"loss\": 2}\nEpoch 6 acc: 0.1", {"loss"}, resumed)
                .epochs_text(),
            "6 loss=2 acc=0.1");
}

TEST(Sources, ATaggedLineBeatsALibrary) {
  const Script script(R"(> wandb "step": 7, "values": {"loss": 9, "other": 1}
@sweep {"epoch": 1, "step": 1, "loss": 2}
> wandb "step": 8, "values": {"loss": 9})");
  EXPECT_EQ(script.epochs_text(), "1 loss=2 other=1 step=1");
  EXPECT_EQ(script.steps_text(), "loss 1=2 | other 7=1");
}

TEST(Sources, ARoundedSummaryNeverReplacesTheLoggedValue) {
  const Script script(R"(> wandb "step": 0, "values": {"loss": 0.9}
> wandb "step": 1, "values": {"loss": 0.123456}
wandb: loss 0.12
final loss: 0.12)");
  EXPECT_EQ(script.epochs_text(), "1 loss=0.123456");
}

TEST(Sources, AValuePassedOnToALoggerIsNotStoredTwice) {
  const Script script(R"(> lightning "event": "epoch"
> lightning "epoch": 1, "step": 49, "values": {"loss": 0.1}
> wandb "step": 0, "during": "epoch", "values": {"loss": 0.10000000149})");
  EXPECT_EQ(script.steps_text(), "loss 49=0.1");
  EXPECT_EQ(script.epochs_text(), "1 loss=0.1");
}

TEST(Sources, ASecondFitCountsOnAndFreeTextAddsNoEpochToAFit) {
  EXPECT_EQ(Script(R"(> keras "event": "epoch"
Epoch 7 acc: 0.1
> keras "epoch": 1, "values": {"loss": 3}
> keras "event": "end"
> keras "event": "start_over"
> keras "event": "epoch"
> keras "epoch": 1, "values": {"loss": 2})")
                .epochs_text(),
            "1 acc=0.1 loss=3 | 2 loss=2");
}

TEST(Sources, LightGbmsBestRoundCountsOnlyIfNoRoundWasPrinted) {
  const std::string best = "Early stopping, best iteration is:\n[1]\tvalid_0's l2: 0.25";
  EXPECT_EQ(Script("Training until validation scores don't improve for 5 rounds\n" + best).epochs_text(),
            "1 valid_0-l2=0.25");
  EXPECT_EQ(Script("[1]\tvalid_0's l2: 0.25\n[2]\tvalid_0's l2: 0.5\n" + best).epochs_text(),
            "1 valid_0-l2=0.25 | 2 valid_0-l2=0.5");
}

TEST(Sources, LightGbmsBestRoundIsStoredIfItWasNotPrintedBefore) {
  const std::string log =
      "[10]\tvalid_0's l2: 0.5\n[20]\tvalid_0's l2: 0.4\nEarly stopping, best iteration is:\n[14]\tvalid_0's "
      "l2: 0.25";
  const Script by_last(log, {"valid_0-l2"});
  EXPECT_EQ(by_last.epochs_text(), "10 valid_0-l2=0.5 | 14 valid_0-l2=0.25 | 20 valid_0-l2=0.4");
  EXPECT_THAT(by_last.problems, HasSubstr("summary: best"));
  EXPECT_EQ(Script(log, {"valid_0-l2", {}, false, Goal::kMinimize}).problems, "");
}

TEST(Sources, APrintedMeanBeatsTheBatchesThatALibraryGets) {
  const Script script(R"(> wandb "step": 0, "values": {"loss": 4}
> wandb "step": 1, "values": {"loss": 2}
Epoch 1 loss: 3.0
> wandb "step": 2, "values": {"loss": 2.5}
> wandb "step": 3, "values": {"loss": 0.5}
Epoch 2 loss: 1.5)");
  EXPECT_EQ(script.epochs_text(), "1 loss=3 | 2 loss=1.5");
  EXPECT_EQ(script.steps_text(), "loss 0=4 1=2 2=2.5 3=0.5");
  EXPECT_EQ(script.problems, "");
}

TEST(Sources, ALoggedAndAPrintedValueThatDifferGetAWarning) {
  const std::string logged = "> mlflow \"step\": 0, \"values\": {\"loss\": 0.8512}\n";
  EXPECT_THAT(Script(logged + "loss: 0.31").collector.ranking_warnings(),
              ::testing::ElementsAre(HasSubstr("none of the values from the source 'mlflow'")));
  for (const char* copy : {"loss: 0.85", "loss: 85.1%"}) EXPECT_EQ(Script(logged + copy).problems, "");
}

TEST(Sources, ATestAfterAFitNeverReplacesItsValidation) {
  const std::string fit = R"(> keras "event": "epoch"
> keras "epoch": 1, "values": {"loss": 0.5}
> keras "event": "end"
)";
  for (const char* test : {"loss: 0.9", R"(> wandb "step": 0, "values": {"loss": 0.9})"}) {
    const Script script(fit + test);
    EXPECT_EQ(script.epochs_text(), "1 loss=0.5 final_loss=0.9");
    EXPECT_THAT(script.problems, HasSubstr("final_loss"));
  }
  EXPECT_EQ(Script(fit + "loss: 0.50").problems, "");
}

TEST(Sources, BatchesAtFractionsOfAnEpochBelongToIt) {
  EXPECT_EQ(Script(R"(> wandb "epoch": 0, "values": {"batch": 1}
> wandb "epoch": 0.5, "values": {"batch": 2}
> wandb "epoch": 0, "values": {"loss": 9}
> wandb "epoch": 1, "values": {"batch": 3}
> wandb "epoch": 1.5, "values": {"batch": 4}
> wandb "epoch": 1, "values": {"loss": 8})")
                .epochs_text(),
            "1 batch=2 loss=9 | 2 batch=4 loss=8");
}

TEST(Sources, AnErrorMayBeNamedInSeveralWords) {
  EXPECT_EQ(Script("Mean squared error: 328.5\nTest root mean squared error: 18.25").epochs_text(),
            "1 mean_squared_error=328.5 test_root_mean_squared_error=18.25");
}

TEST(Folds, OfOneValueEachAreFoundByTheirNumbersOrRuns) {
  for (const char* folds : {R"(> wandb "step": 0, "values": {"fold": 0, "loss": 3}
> wandb "step": 1, "values": {"fold": 1, "loss": 1})",
                            R"(Fold 1/2
> wandb "step": 0, "values": {"loss": 3}
Fold 2/2
> wandb "step": 1, "values": {"loss": 1})",
                            R"(> mlflow "step": 0, "run": "a", "values": {"loss": 3}
> mlflow "step": 0, "run": "b", "values": {"loss": 1})"}) {
    EXPECT_THAT(Script(folds).problems, HasSubstr("folds: mean")) << folds;
    EXPECT_THAT(Script(folds, {"loss", {}, true}).epochs_text(),
                ::testing::MatchesRegex("1 [^|]*loss=3[^|]*[|] 2 [^|]*loss=1[^|]*"));
  }
}

TEST(Folds, OfStepsGiveTheirBestIfThatIsTheSummary) {
  EXPECT_EQ(Script(R"(> wandb "step": 0, "values": {"loss": 3}
> wandb "step": 1, "values": {"loss": 4}
> wandb "step": 0, "values": {"loss": 1}
> wandb "step": 1, "values": {"loss": 2})",
                   {"loss", {}, true, Goal::kMinimize})
                .epochs_text(),
            "1 loss=3 | 2 loss=1");
}

TEST(Folds, AreNotNamedByACountOrAScore) {
  EXPECT_EQ(fold_named_in("--- Fold 2/5 ---"), 2);
  EXPECT_EQ(fold_named_in("runs/fold_0/log.csv"), 0);
  for (const char* text : {"5-fold: 3 repeats", "fold: 0.85", "fold: 85%", "scaffold 3"})
    EXPECT_EQ(fold_named_in(text), std::nullopt) << text;
}

TEST(CaptureSplitter, TakesOutRecordsAndNothingElseHoweverTheBytesArrive) {
  const std::string tag(kCaptureTag);
  const std::string not_records =
      "\x1e@sweep\n" + tag + std::string(CaptureSplitter::kMaxRecordBytes, 'x') + "\n\x1e";
  const std::string bytes = "10%" + tag + "{1}\n" + tag + "{2}\n 20%" + not_records;
  for (const std::size_t piece : {std::size_t{1}, std::size_t{5}, bytes.size()}) {
    std::array<std::string, 2> seen;
    const auto keep = [&](std::string_view part, bool is_record) { seen.at(is_record ? 1 : 0) += part; };
    CaptureSplitter splitter;
    for (std::size_t start = 0; start < bytes.size(); start += piece)
      splitter.feed(bytes.substr(start, piece), keep);
    splitter.finish(keep);
    EXPECT_EQ(seen[0], "10% 20%" + not_records);
    EXPECT_EQ(seen[1], "{1}{2}");
  }
}

}  // namespace
}  // namespace sweep::test
