#include <gtest/gtest.h>

#include <cstdlib>
#include <random>

#include "ingest/samples.h"
#include "ingest/transcript.h"

namespace sweep::test {
namespace {

const Trial kTrial = {.point = {{"lr", 0.1}}};

std::string read_in_pieces(const std::string& output, std::mt19937& random, std::size_t max_piece_size,
                           Stream stream = Stream::kOutput) {
  Transcript transcript(kTrial);
  for (std::size_t at = 0, size = 0; at < output.size(); at += size) {
    size = 1 + random() % max_piece_size;
    transcript.reader.feed(std::string_view(output).substr(at, size), stream, static_cast<Seconds>(at));
  }
  transcript.finish(true, static_cast<Seconds>(output.size()));
  for (const auto& [number, epoch] : transcript.epochs)
    EXPECT_TRUE(number >= 1 && epoch.seconds.value_or(0) >= 0) << output;
  return transcript.text(false);
}

class FreeText : public ::testing::TestWithParam<OutputSample> {};

TEST_P(FreeText, IsReadOnEitherStreamHoweverItIsSplit) {
  const OutputSample& sample = GetParam();
  std::mt19937 random(1);
  for (const std::size_t max_piece_size : {1U, 7U, 1'000'000U})
    EXPECT_EQ(read_in_pieces(sample.output, random, max_piece_size), sample.epochs);
  if (sample.output.find("@sweep") == std::string::npos) {
    EXPECT_EQ(read_in_pieces(sample.output, random, 50, Stream::kErrors), sample.epochs);
  }
}

INSTANTIATE_TEST_SUITE_P(Of, FreeText, ::testing::ValuesIn(kSamples),
                         [](const auto& each) { return each.param.name; });

TEST(EndlessLines, GiveTheSameHoweverTheyAreSplit) {
  const std::string endless(3 * LineSplitter::kMaxLineBytes, '.');
  const std::string output =
      "a\r\n@sweep {a: 1}\n" + endless + "@sweep {a: 2}\r@sweep {a: \"" + endless + "\"}\n@sweep {a: 3}";
  std::mt19937 random(1);
  for (const std::size_t max_piece_size : {100U, 5000U, 1U << 20, 1U << 30})
    EXPECT_EQ(read_in_pieces(output, random, max_piece_size), "1 a=1 | 2 a=2 | 3 a=3");
}

// Splices and damages the samples. FUZZ_ROUNDS asks for a longer run.
TEST(Fuzzing, FindsNoCrashAndNoDependenceOnSplitting) {
  const char* rounds = std::getenv("FUZZ_ROUNDS");
  const std::vector<std::string> fragments = {"\n", "\r",  "\b",     "@sweep {", "}",
                                              "'",  "(",   "epoch ", "1e999",    "-",
                                              "/0", "nan", "\xff",   "\x1b[",    "99999999999999999999"};
  std::mt19937 random(1);
  for (int left = rounds == nullptr ? 1000 : std::stoi(rounds); left > 0; --left) {
    std::string output;
    for (int part = 0; part < 3; ++part) output += kSamples[random() % kSamples.size()].output;
    for (unsigned edits = random() % 12; edits > 0; --edits)
      output.replace(random() % output.size(), random() % 4, fragments[random() % fragments.size()]);
    ASSERT_EQ(read_in_pieces(output, random, 9), read_in_pieces(output, random, 1'000'000)) << output;
  }
}

std::string timed(const std::vector<std::pair<Seconds, std::string>>& lines, const ParsingRules& rules = {}) {
  Transcript transcript({}, rules);
  for (const auto& [now, line] : lines) transcript.reader.feed(line + "\n", Stream::kOutput, now);
  const auto startup = transcript.collector.tracker().clock().startup();
  return (startup ? fmt::format("{:g}s, then ", *startup) : "") + transcript.text();
}

TEST(FreeTextTimes, ComeFromOurClockAndLeaveOutStartUp) {
  EXPECT_EQ(
      timed(
          {{30, "Epoch 1/2"}, {30.5, " - 0s - loss: 1.0"}, {31, "Epoch 2/2"}, {31.25, " - 0s - loss: 2.0"}}),
      "30s, then 1 0.5s loss=1 | 2 0.25s loss=2");
  EXPECT_EQ(timed({{20, "imported"},
                   {30, "loaded"},
                   {32.75, "saving"},
                   {33, "Epoch 1 loss: 1"},
                   {35, "Epoch 2 loss: 2"}}),
            "30s, then 1 3s loss=1 | 2 2s loss=2");
  EXPECT_EQ(
      timed({{33, "Epoch 1 loss: 1"}, {35, "Epoch 2 loss: 2"}, {36, "val loss: 3"}, {99, "test loss: 4"}}),
      "1 33s loss=1 | 2 3s loss=2 val_loss=3 test_loss=4");
}

TEST(FreeTextTimes, ComeFromThePrintedTimeWhenOutputWasBuffered) {
  EXPECT_EQ(timed({{200, "Epoch 1/2\n - 86s - loss: 1.0\nEpoch 2/2\n100/100 - 2s - 18ms/step - loss: 2.0"}}),
            "114s, then 1 86s loss=1 | 2 1.8s loss=2");
}

TEST(Objective, IsReadAsItIsPrinted) {
  EXPECT_EQ(timed({{1, "Average episodic cost: 3.5"}}, {"Average episodic cost"}),
            "1 1s Average episodic cost=3.5");
  EXPECT_EQ(timed({{1, "epoch 1 Val Loss: 3.5 mAP: 1"}}, {"Val Loss"}), "1 1s Val Loss=3.5 val_map=1");
}

TEST(Scrape, AddsNamedGroups) {
  const ParsingRules rules{
      "", Scraper({"ELAPSED TIME: (?P<seconds>[0-9.]+)", R"(round (?P<epoch>\d+) gave (?P<Gain>\S+))"})};
  EXPECT_EQ(timed({{9, "ELAPSED TIME: 2.5"}, {10, "ELAPSED TIME: 5"}}, rules), "6.5s, then 1 2.5s | 2 5s");
  EXPECT_EQ(timed({{1, "round 0 gave -1e-3, loss: 2"}}, rules), "1 1s loss=2");
  EXPECT_EQ(timed({{1, "round 4 gave -1e-3 loss: 2"}}, rules), "4 1s loss=2 Gain=-0.001");
}

}  // namespace
}  // namespace sweep::test
