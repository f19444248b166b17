#include "orchestrator/model/profile.h"

#include <gmock/gmock.h>

#include <random>

#include "orchestrator/model/timeline.h"

namespace sweep::test {
namespace {

const Frame kMainLine{"main", "train.py", 7};

TEST(StoredProfile, KeepsASmallProfileAsItIs) {
  const Profile profile{.stacks = {{{kMainLine,
                                     {"l\u00E4s \"x\"", "n.ipynb, cell 2", 41},
                                     {.function = "read", .library = "h5py"}},
                                    1.25},
                                   {{kMainLine}, 0.5}},
                        .samples = 70,
                        .accumulations = {{Accumulation::Kind::kHistory, "tensors", 3, 900}}};
  const Profile read = decode_profile(encode_profile(profile));
  EXPECT_EQ(read.stacks, profile.stacks);
  EXPECT_EQ(read.samples, 70);
  EXPECT_THAT(read.accumulations,
              ::testing::ElementsAre(::testing::FieldsAre(Accumulation::Kind::kHistory, "tensors", 3, 900)));
  EXPECT_EQ(encode_profile({}), "");
}

TEST(StoredProfile, FitsItsLimitAndKeepsTheTotalAndTheLargestLine) {
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    const auto some_frame = [&] {
      return Frame{std::string(1 + random() % 80, 'f'), std::string(1 + random() % 80, 'p'),
                   static_cast<int>(random() % 9)};
    };
    Profile profile{.samples = 1000};
    for (int i = 0; i < 100; ++i) {
      Stack stack(1 + random() % 14);
      std::ranges::generate(stack, some_frame);
      profile.stacks[stack] += 0.1;
    }
    Stack largest(1 + random() % 13);
    std::ranges::generate(largest, some_frame);
    largest.push_back(kMainLine);
    profile.stacks[largest] = 5;

    const std::string text = encode_profile(profile);
    EXPECT_LE(text.size(), kMaxProfileBytes);
    const Profile read = decode_profile(text);
    EXPECT_NEAR(read.seconds(), 15, 0.01);
    EXPECT_TRUE(std::ranges::any_of(read.stacks, [](const auto& each) {
      return !each.first.empty() && each.first.back() == kMainLine && each.second == 5;
    })) << text;
  }
}

TEST(StoredProfile, DamagedTextGivesNoStackOutOfBounds) {
  EXPECT_EQ(decode_profile("[3, [").samples, 0);
  EXPECT_EQ(decode_profile(R"([3, ["a"], [[0, 9, 1, -4]], [[1000, 7, -1, 0]], [[99]]])").seconds(), 1);
}

TEST(StoredProfile, ARangeLeavesOutStartUpAndSharedReadingsUnlessItHasNoOthers) {
  const auto reading = [](std::int64_t first, std::int64_t last, Seconds seconds) {
    return UsageReport{first, last, last - first + 1,
                       0,     {},   encode_profile({.stacks = {{{kMainLine}, seconds}}, .samples = 1})};
  };
  const std::vector readings = {reading(1, 1, 50), reading(2, 3, 2), reading(4, 5, 9)};
  const auto per_epoch = [&](std::int64_t first, std::int64_t last) {
    const EpochsProfile merged = profile_of_range(readings, {0, first, last});
    return merged.per_epoch(merged.profile.seconds());
  };
  EXPECT_EQ(per_epoch(1, 4), 1);
  EXPECT_EQ(per_epoch(5, 5), 4.5);
  EXPECT_EQ(per_epoch(1, 1), 50);
}

}  // namespace
}  // namespace sweep::test
