#include "orchestrator/ingest/saved_log.h"

#include <fcntl.h>
#include <gmock/gmock.h>

#include "ingest/transcript.h"
#include "orchestrator/ingest/printed_duration.h"
#include "support/files.h"

namespace sweep::test {
namespace {

// Returns each epoch's seconds, or "-".
std::string times_in(const std::string& log) {
  const TempFolder folder;
  folder.write("log", log);
  Transcript transcript;
  read_saved_log(open_file(folder / "log", O_RDONLY), "", LogEnd::kWhole, {}, {},
                 {[&](const EpochReport& report) { transcript.add(report); }, [](const std::string&) {}});
  std::string times;
  for (const auto& [number, epoch] : transcript.epochs)
    times += (times.empty() ? "" : " ") + (epoch.seconds ? fmt::format("{:g}", *epoch.seconds) : "-");
  return times;
}

TEST(PrintedDuration, IsReadInAnyUsualForm) {
  for (const auto& [text, seconds] : std::map<std::string, Seconds>{{"2m 7s", 127},
                                                                    {"1h2m3s", 3723},
                                                                    {"250ms", 0.25},
                                                                    {"1.5 min", 90},
                                                                    {"0:02:07", 127},
                                                                    {"02:07", 127},
                                                                    {"7.5, loss", 7.5},
                                                                    {"3 seconds 4 batches", 3}})
    EXPECT_EQ(read_printed_duration(text), seconds) << text;
  for (const std::string text : {"0.2s/it", "2031-04-05", "soon", ""})
    EXPECT_EQ(read_printed_duration(text), std::nullopt) << text;
}

TEST(SavedLog, TakesTheEpochsTimeAndNotThatOfAPart) {
  EXPECT_EQ(times_in("Epoch 1 loss: 0.5 time: 1m 5s\nEpoch 2 loss: 0.4 time: 2m 0s\n"), "65 120");
  EXPECT_EQ(
      times_in("Epoch 1 batch 9 loss: 0.5 time: 0.2\nEpoch 1 loss: 0.5\nTime taken for epoch: 30.5 sec\n"),
      "30.5");
  EXPECT_EQ(times_in("Epoch 1 loss: 0.5\nEpoch time: 12s\nEpoch 2 loss: 0.4\nEpoch time: 14s\n"), "12 14");
  EXPECT_EQ(times_in("Epoch 1 loss: 0.5\nSaved epoch 1 (writing took 3.5 seconds)\n"), "-");
  EXPECT_EQ(times_in("Epoch 1, Inference Time: 7.5 secs\nEpoch 1, loss: 0.5\n"), "-");
}

TEST(SavedLog, TellsARunningTotalFromAnEpochsTime) {
  const auto with_elapsed = [](std::initializer_list<int> printed) {
    std::string log;
    for (int epoch = 0; const int seconds : printed)
      log += fmt::format("epoch {} loss: 0.5 elapsed: {}s\n", ++epoch, seconds);
    return times_in(log);
  };
  EXPECT_EQ(with_elapsed({20, 40, 60, 80, 100, 160}), "20 20 20 20 20 60");
  EXPECT_EQ(with_elapsed({20, 31, 20, 21, 60, 61}), "20 31 20 21 60 61");
}

TEST(SavedLog, IsTimedByItsTimestamps) {
  EXPECT_EQ(times_in("2031-04-05 23:59:00,000 epoch 1 loss: 0.5\n2031-04-05 23:59:30,500 epoch 2 loss: 0.4\n"
                     "2031-04-06 00:01:00,500 epoch 3 loss: 0.3\n"),
            "- 30.5 90");
  EXPECT_EQ(times_in("[23:59:00] epoch 1 loss: 0.5\n[00:01:00] epoch 2 loss: 0.4\n"), "- 120");
  // Whole seconds are too coarse for so short an epoch, and a line with no timestamp has no time.
  EXPECT_EQ(times_in("[10:00:00] epoch 1 loss: 0.5\n[10:00:02] epoch 2 loss: 0.4\n"), "- -");
  EXPECT_EQ(times_in("[10:00:00] start\nepoch 1 loss: 0.5\n[10:05:00] saved\nepoch 2 loss: 0.4\n"), "- -");
}

TEST(LaterScores, OfTheObjectiveGetAWarning) {
  Transcript transcript({}, {"val_acc"});
  transcript.reader.feed("epoch 1 val_acc: 0.5\nFinished Training\nval_acc: 0.75\n", Stream::kOutput, 1);
  transcript.finish(true, 2);
  EXPECT_EQ(transcript.text(false), "1 val_acc=0.5 final_val_acc=0.75");
  EXPECT_THAT(transcript.problems, ::testing::HasSubstr("set 'metric' to final_val_acc"));
}

}  // namespace
}  // namespace sweep::test
