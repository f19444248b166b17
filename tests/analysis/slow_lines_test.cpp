#include "orchestrator/analysis/slow_lines.h"

#include <gmock/gmock.h>

#include "orchestrator/analysis/profile_notes.h"

namespace sweep::test {
namespace {

using ::testing::HasSubstr;

const Frame kLoop{"main", "train.py", 20};
const Stack kTraining = {kLoop, {"step", "train.py", 9}, {.function = "backward", .library = "torch"}};
const Stack kReading = {kLoop, {"read_shard", "data.py", 41}, {.function = "__getitem__", .library = "h5py"}};
const Stack kInLoader = {kLoop,
                         {.function = activity::kLoading, .library = "torch"},
                         {.function = activity::kWorkers},
                         {"decode", "data.py", 5}};

Finding located(Cause cause, const Profile& normal, const Profile& slow) {
  Finding finding{.normal = normal.seconds(),
                  .slow = slow.seconds(),
                  .explanation = {cause},
                  .normal_epochs = {0, 2, 2},
                  .slow_epochs = {0, 3, 3}};
  locate_slowdown(finding, [&](const EpochRange& range) {
    return EpochsProfile{range.first == 2 ? normal : slow, 1};
  });
  return finding;
}

TEST(SlowLines, NamesWhatGrewAndNotWhatIsLargest) {
  const Finding finding = located(Cause::kWaiting, {{{kTraining, 5}, {kReading, 0.2}}, 300},
                                  {{{kTraining, 5.1}, {kReading, 3.1}}, 300});
  EXPECT_EQ(finding.describe_where(),
            "Where: `read_shard` (data.py:41), in `h5py`: 0.20s to 3.10s an epoch. It is reached from `main` "
            "(train.py:20).");
}

TEST(SlowLines, NamesNoLineForTheMachinesFaultOrOnTooFewSamples) {
  const Profile normal{{{kTraining, 1}, {kReading, 1}}, 300};
  EXPECT_EQ(located(Cause::kMoreWork, normal, {{{kTraining, 2}, {kReading, 4}}, 300}).where.size(), 2);
  EXPECT_EQ(located(Cause::kCpuContention, normal, {{{kTraining, 2}, {kReading, 4}}, 300}).where.size(), 0);
  EXPECT_EQ(located(Cause::kMoreWork, normal, {{{kTraining, 2}, {kReading, 4}}, 3}).where.size(), 0);
}

TEST(SlowLines, LinesThatAnEditRenumberedHaveNotGrown) {
  const auto at = [](const char* function, int line) { return Stack{{function, "train.py", line}}; };
  const Profile normal{{{at("forward", 3), 3}, {at("augment", 6), 0.1}}, 900};
  const Finding other_function =
      located(Cause::kMoreWork, normal, {{{at("forward", 4), 3}, {at("augment", 7), 2}}, 900});
  EXPECT_EQ(other_function.describe_where(), "Where: `augment` (train.py:7): 0ms to 2.00s an epoch.");
  const Finding same_function =
      located(Cause::kMoreWork, normal, {{{at("forward", 4), 3}, {at("forward", 5), 2}}, 900});
  EXPECT_EQ(same_function.describe_where(),
            "Where: `forward` (train.py:4) or another line of that function: 3.00s to 5.00s an epoch.");
}

TEST(SlowLines, NormalEpochsWithNoSamplesGiveOnlyABound) {
  Finding finding{.normal = 0.01,
                  .slow = 2,
                  .explanation = {Cause::kWaiting},
                  .normal_epochs = {0, 2, 2},
                  .slow_epochs = {0, 3, 3}};
  locate_slowdown(finding, [](const EpochRange& range) {
    return range.first == 2 ? EpochsProfile() : EpochsProfile{{{{kReading, 2}}, 100}, 1};
  });
  EXPECT_THAT(finding.describe_where(), HasSubstr("at most 10ms to 2.00s"));
}

TEST(SlowLines, RetracingsAreTheCauseOnlyIfTheTimeGoesToTensorFlow) {
  const Stack tracing = {kLoop, {.function = activity::kCompiling, .library = "tensorflow"}};
  const std::vector<Accumulation> traces = {{Accumulation::Kind::kRetracings, "retracings", 2, 90}};
  const Profile normal{{{kTraining, 1}}, 100};
  EXPECT_EQ(
      located(Cause::kMoreWork, normal, {{{kTraining, 1}, {tracing, 3}}, 100, traces}).explanation.cause,
      Cause::kMemoryGrowth);
  EXPECT_EQ(located(Cause::kMoreWork, normal, {{{kTraining, 4}}, 100, traces}).explanation.cause,
            Cause::kMoreWork);
}

TEST(SlowLines, AWaitForWorkersExplainsWhatTheSensorsCouldNot) {
  const Finding finding =
      located(Cause::kUnexplained, {{{kTraining, 1}}, 100}, {{{kTraining, 1}, {kInLoader, 2}}, 100});
  EXPECT_EQ(finding.explanation.cause, Cause::kWaiting);
  EXPECT_THAT(finding.describe_where(),
              HasSubstr("`decode` (data.py:5), in the data loader's workers: 0ms to 2.00s"));
}

TEST(SlowLines, AListIsBlamedOnlyIfItGrewAndMemoryDidToo) {
  using enum Accumulation::Kind;
  const Profile normal{
      {{kTraining, 1}}, 100, {{kItems, "items in a", 5, 100}, {kItems, "items in b", 0, 70}}};
  const Profile slow{{{kTraining, 3}}, 100, {{kItems, "items in a", 5, 1600}, {kItems, "items in b", 0, 70}}};
  EXPECT_EQ(located(Cause::kMemoryGrowth, normal, slow).explanation.evidence,
            " What piled up: 1,500 more items in a.");
  EXPECT_EQ(located(Cause::kMoreWork, normal, slow).explanation.evidence, "");
}

TEST(ProfileNotes, AdviseOnlyOnALargeAndWellSampledShare) {
  const std::vector<Profile> trials = {{{{kTraining, 3.9}, {kInLoader, 6.1}}, 500},
                                       {{{kTraining, 8}, {kInLoader, 2}}, 500},
                                       {{{kTraining, 1}, {kInLoader, 9}}, 10}};
  EXPECT_THAT(
      profile_notes({{0, 2, 9}, {1, 2, 9}, {2, 2, 9}},
                    [&](const EpochRange& range) {
                      return EpochsProfile{trials[static_cast<std::size_t>(range.trial)], 8};
                    }),
      ::testing::ElementsAre(::testing::StartsWith(
          "61% of each epoch waits for the data loader in trial 0, most of all at `decode` (data.py:5).")));
}

}  // namespace
}  // namespace sweep::test
