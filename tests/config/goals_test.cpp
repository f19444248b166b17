#include "config/loading.h"

namespace sweep::test {
namespace {

const std::string kUnitsAndLayers =
    "program: echo\nparameters: {units: [8, 16, 32], layers: {min: 1, max: 4}, kind: [a, b]}\n";

std::int64_t size_with_exclusions(const std::string& file) {
  const Space space = load(file).spec.space;
  std::int64_t walked = 0;
  for (auto at = space.first_position_from(0); at; at = space.first_position_from(*at + 1)) {
    EXPECT_TRUE(space.locate(space.point_at(space.coordinates_at(*at))));
    ++walked;
  }
  EXPECT_EQ(space.size(), walked);
  return walked;
}

TEST(SqlExclusions, AreCountedExactlyBesideMapsConditionsAndFormulas) {
  EXPECT_EQ(size_with_exclusions(kUnitsAndLayers + "exclude: [units * layers > 32]"), 14);
  EXPECT_EQ(size_with_exclusions(
                kUnitsAndLayers +
                "exclude: [units * layers > 32, {kind: a, units: 8}, \"kind = 'b' AND layers = 1\"]"),
            7);
  EXPECT_EQ(size_with_exclusions("program: echo\nexclude: twice > 4\nparameters: {kind: [a, b], n: {values: "
                                 "[1, 2, 3], when: {kind: a}}, "
                                 "twice: {compute: 2 * n}}"),
            3);
}

TEST(SqlExclusions, TakeBooleansAndTextsThatLookLikeNumbers) {
  const std::string file =
      "program: echo\nparameters: {a: [true, false], b: [true, false], version: ['1.0', '2.0']}\nexclude: ";
  EXPECT_EQ(size_with_exclusions(file + "a AND NOT b"), 6);
  EXPECT_EQ(size_with_exclusions(file + "version >= '2.0'"), 4);
}

TEST(SqlExclusions, MistakesNameTheLineAndTheMend) {
  const auto error_for = [](const std::string& text) {
    return error_in(kUnitsAndLayers + "exclude:\n- " + text);
  };
  EXPECT_THAT(error_for("unit > 8"), AllOf(StartsWith("s.yaml:4:"), HasSubstr("did you mean 'units'")));
  EXPECT_THAT(error_for("kind = a"), HasSubstr("'single quotes'"));
  EXPECT_THAT(error_for("8 < units < 32"), HasSubstr("BETWEEN"));
  EXPECT_THAT(warnings_in(kUnitsAndLayers + "exclude: kind = 'A'"), HasSubstr("matches no point"));
  EXPECT_THAT(error_for("units > random()"), HasSubstr("same value"));
  EXPECT_THAT(error_for("units > 0"), HasSubstr("leaves no point"));
  EXPECT_THAT(error_in("exclude: x > 5\n" + with_x("{min: 1, max: 1000000}")), HasSubstr("at most 100,000"));
  EXPECT_THAT(error_in("exclude: x < 5\nmethod: random\n" + with_x("{min: 0.0, max: 1.0}")),
              HasSubstr("next to no point"));
  EXPECT_EQ(size_with_exclusions(kUnitsAndLayers + "exclude: (units > 8) <> (layers > 1)"), 14);
}

TEST(ResultConstraints, APlainComparisonAlsoSaysByHowMuch) {
  const auto constraints =
      load(kUnitsAndLayers +
           R"(constraints: ['"val/acc" >= 0.75', 'a < 2 * b', 'a < 1 OR b < 1', 'abs(a < b)'])")
          .spec.constraints;
  const Fields figures = {{"val/acc", 0.5}, {"a", 1}, {"b", 3}};
  EXPECT_EQ(constraints[0].excess->evaluate(figures)->real(), 0.25);
  EXPECT_EQ(constraints[1].excess->evaluate(figures)->real(), -5);
  EXPECT_EQ(constraints[2].excess, nullptr);
  EXPECT_EQ(constraints[3].excess, nullptr);
}

TEST(GoalsAndSteering, MistakesAreRefused) {
  for (const auto& [line, message] : std::vector<std::pair<std::string, std::string>>{
           {"constraints: [latency <= 5ms]", "it is SQL"},
           {"constraints: [{latency: 5}]", "it is SQL"},
           {"constraints: [val.acc > 1]", "\"val.acc\""},
           {"constraints: [0 < a <= 1]", "BETWEEN"},
           {"metric: [a, b, c, d, e]", "1 to 4"},
           {"metric: [a, a]", "twice"},
           {"metric: [a, {name: b, summary: best}]", "only the first"},
           {"constraints: [\"a <= '2'\"]", "without quotes"},
           {"constraints: [a - 2]", "compares nothing"},
           {"start_with: [{unit: 8}]", "did you mean 'units'"},
           {"start_with: [{units: [8, 16]}]", "one number"},
           {"start_with: [{units: 8}]\nexclude: units = 8", "rules out"},
           {"time_budget: 0", "above 0"}}) {
    EXPECT_THAT(error_in(kUnitsAndLayers + line), AllOf(StartsWith("s.yaml:3:"), HasSubstr(message))) << line;
  }
}

TEST(StartPoints, GetTheValuesThatConditionsAndZipsNeed) {
  const SweepSpec spec = load(R"(program: echo
parameters:
  optimizer: {parameters: {name: [adam, sgd, rms], momentum: {values: [0.5, 0.9], when: {name: sgd}}}}
  lr: [1, 2]
  batch: [8, 16]
zip: [lr, batch]
start_with: [{optimizer: {momentum: 0.7}, batch: 16}])")
                             .spec;
  EXPECT_EQ(Value(spec.start_points.at(0).point).json(),
            R"({"optimizer": {"name": "sgd", "momentum": 0.7}, "lr": 2, "batch": 16})");
  EXPECT_EQ(spec.planned_trials(), 9);
}

}  // namespace
}  // namespace sweep::test
