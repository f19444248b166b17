#include <gtest/gtest.h>

#include <cmath>

#include "orchestrator/model/json.h"
#include "orchestrator/model/objective.h"
#include "orchestrator/model/space.h"
#include "orchestrator/model/state.h"

namespace sweep {
namespace {

Value number(std::string_view spelling) {
  return Value::number(spelling).value();
}

TEST(Value, IdentityIgnoresSpellingAndKeyOrder) {
  EXPECT_EQ(number("1e-1").identity(), number("0.10").identity());
  EXPECT_EQ(number("1e3").identity(), number("1000").identity());
  EXPECT_EQ(number("0x10").identity(), number("+16").identity());
  EXPECT_EQ(number("-0.0").identity(), number("-0").identity());
  EXPECT_EQ(parse_json(R"({"a": 1, "b": [2.0]})")->identity(),
            parse_json(R"({"b": [2], "a": 1})")->identity());
}

TEST(Value, IdentityDiffersForDifferentValues) {
  EXPECT_NE(number("1").identity(), Value("1").identity());
  EXPECT_NE(number("1").identity(), Value(true).identity());
  EXPECT_NE(number("18446744073709551617").identity(), number("18446744073709551616").identity());
}

TEST(Value, JsonSurvivesARoundTrip) {
  const std::string json =
      R"({"z": [1, 2.0, 1e-05, 123456789012345678901234], "a": {"t": "x\n\"", "n": null, "b": true}, "e": []})";
  EXPECT_EQ(parse_json(json)->json(), json);
  EXPECT_EQ(Value(std::vector<Value>{double{NAN}, double{INFINITY}}).json(), "[null, null]");
  EXPECT_FALSE(parse_json(std::string(100'000, '[')));
}

TEST(Space, EveryPositionIsFoundAgainFromItsPoint) {
  Choices listed;
  for (const Value& value : {Value("a"), Value(), Value(0.5)}) listed.add(value);
  Space space;
  space.add({"listed", listed});
  space.add({"real", Choices({.first = -35, .step = 7, .count = 11, .exponent = -2, .integers = false})});
  space.add({"whole", Choices({.first = 32, .step = 32, .count = 4})});
  ASSERT_EQ(space.size(), 132);
  for (std::int64_t position = 0; position < space.size(); ++position) {
    EXPECT_EQ(
        space.key_of(
            space.locate(parse_json(Value(space.point_at(space.coordinates_at(position))).json())->fields())
                .value()),
        position);
  }
  EXPECT_FALSE(space.locate({{"listed", "a"}, {"real", 0.01}, {"whole", 32}}));
  EXPECT_FALSE(space.locate({{"listed", "a"}, {"real", 0.0}}));
}

// Users' results depend on these staying the same in every release.
TEST(Seeds, DependOnTheSweepsSeedAndThePointAlone) {
  const Point point = {{"units", 32}, {"dropout", number("1e-1")}};
  EXPECT_EQ(trial_seed(0, point), 1508406608);
  EXPECT_EQ(trial_seed(0, {{"dropout", 0.1}, {"units", 32}}), trial_seed(0, point));
  EXPECT_NE(trial_seed(1, point), trial_seed(0, point));
}

TEST(Objective, NanNeverWins) {
  const Objective best{"loss", Goal::kMinimize, Summary::kBest};
  EXPECT_EQ(best.summarize({{1, NAN}, {2, 0.5}, {3, 0.3}}), 0.3);
  EXPECT_EQ(best.summarize({{1, 0.3}, {2, -INFINITY}, {3, NAN}}), 0.3);
  EXPECT_TRUE(std::isnan(*Objective{"loss"}.summarize({{1, 0.3}, {2, NAN}})));
  EXPECT_EQ(best.summarize({}), std::nullopt);
}

TEST(Objective, GuessesTheGoalFromAName) {
  for (const char* name : {"val_accuracy", "val/acc@1", "F1", "mAP50"})
    EXPECT_EQ(guess_goal(name), Goal::kMaximize) << name;
  for (const char* name : {"val_loss", "seconds", "dice_loss", "mape"})
    EXPECT_EQ(guess_goal(name), Goal::kMinimize) << name;
}

TEST(State, NamesRoundTrip) {
  for (const State state : kAllStates) EXPECT_EQ(state_named(name_of(state)), state);
}

}  // namespace
}  // namespace sweep
