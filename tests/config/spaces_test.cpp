#include <random>
#include <set>

#include "config/loading.h"

namespace sweep::test {
namespace {

std::vector<std::string> points_of(const std::string& text, const std::vector<std::string>& overrides = {}) {
  const Space space = load("program: echo\n" + text, overrides).spec.space;
  std::vector<std::string> points;
  for (auto at = space.first_position_from(0); at; at = space.first_position_from(*at + 1)) {
    std::vector<std::string> parts;
    for (const auto& [name, value] : space.point_at(space.coordinates_at(*at)))
      parts.push_back(name + "=" + value.argument());
    points.push_back(join(parts, " "));
  }
  EXPECT_EQ(space.size(), std::ssize(points));
  return points;
}

TEST(Spaces, KeepTheOrderOfNestedLoops) {
  EXPECT_THAT(points_of("parameters: {o: [adam, sgd], m: {values: [1, 2], when: {o: sgd}}}"),
              ElementsAre("o=adam", "o=sgd m=1", "o=sgd m=2"));
  EXPECT_THAT(
      points_of("parameters: {x: [1, 1, 2], k: [p, q], y: [u, v, v]}\nzip: [x, y]\nexclude: [{k: q, y: v}]"),
      ElementsAre("x=1 k=p y=u", "x=1 k=q y=u", "x=1 k=p y=v", "x=2 k=p y=v"));
  EXPECT_THAT(points_of("parameters: {x: [[1, 2], 1, 2]}\nexclude: [{x: [1, 2]}]"),
              ElementsAre("x=1", "x=2"));
}

TEST(Spaces, NestAsWandbDoes) {
  const std::string text = "parameters: {opt: {parameters: {name: [a, b], m: {value: 9, when: {name: b}}}}}";
  EXPECT_THAT(points_of(text), ElementsAre("opt={'name': 'a'}", "opt={'name': 'b', 'm': 9}"));
  EXPECT_THAT(points_of(text, {"parameters.opt.name=b", "parameters.opt.m.values=[1, 2]"}),
              ElementsAre("opt={'name': 'b', 'm': 1}", "opt={'name': 'b', 'm': 2}"));
}

TEST(Spaces, AreCountedWithoutBeingEnumerated) {
  std::string text =
      "program: echo\nexclude: [{n: 7, use0: true}]\nparameters:\n  n: {min: 1, max: 1000000}\n";
  for (int i = 0; i < 20; ++i) {
    const std::string n = std::to_string(i);
    text += "  use" + n + ": [true, false]\n  size" + n + ": {values: [1, 2], when: {use" + n + ": true}}\n";
  }
  EXPECT_EQ(load(text).spec.space.size(), std::int64_t{3'000'000 - 2} * 1'162'261'467);  // 3^19
}

TEST(Spaces, SkipWhatIsRuledOutOnlyInCombination) {
  const Space space = load(
                          "program: echo\nparameters: {a: [1, 2], n: {min: 1, max: 2000000000000}, c: [1, "
                          "2]}\nexclude: [{a: 1, c: [1, 2]}]")
                          .spec.space;
  EXPECT_EQ(space.first_position_from(0), 4'000'000'000'000);
}

TEST(Spaces, EnumerationAndCountAgreeWithBruteForceUnderRandomRules) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    Space space;
    SpaceRules rules;
    for (int axis = 0; axis < 5; ++axis)
      space.add({std::to_string(axis), Choices({.count = static_cast<std::int64_t>(1 + random() % 3)})});
    const auto match = [&] {
      const std::size_t axis = random() % 5;
      return AxisMatch{axis, {static_cast<std::int64_t>(random()) % space.axes()[axis].size}};
    };
    for (const std::size_t axis : {3, 0, 4, 1}) {
      if (random() % 2 == 0) rules.add_condition(axis, {match()});
    }
    for (auto left = random() % 3; left > 0; --left) rules.add_exclusion({match(), match()});
    const Space free = space;
    ASSERT_TRUE(space.set_rules(rules));
    std::set<std::int64_t> expected;
    for (std::int64_t position = 0; position < free.size(); ++position) {
      if (Coordinates coordinates = free.coordinates_at(position); rules.apply_to(coordinates))
        expected.insert(space.key_of(coordinates));
    }
    std::set<std::int64_t> walked;
    for (auto at = space.first_position_from(0); at; at = space.first_position_from(*at + 1))
      walked.insert(*at);
    ASSERT_EQ(walked, expected) << rules.identity();
    ASSERT_EQ(space.size(), std::ssize(expected)) << rules.identity();
  }
}

TEST(Spaces, MistakesNameTheirLineAndTheFix) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"  y: {min: 0.1, max: 0.2}", "4:3", "add a 'step'"},
      {"  y: {value: 1, when: {z: 1}}\n  z: {value: 1, when: {y: 1}}", "5:17", "remove one 'when'"},
      {"  y: {value: 1, when: {y: 1}}", "4:17", "cycle"},
      {"  depth: 1\n  y: {value: 1, when: {dept: 1}}", "5:24", "did you mean 'depth'"},
      {"  y: [1, 2, 3]\nzip: [[x, y]]", "5:11", "'x' has 2 values and 'y' has 3"},
      {"  y: [1, 2]\nzip: [[x, y], [y, x]]", "5:16", "zipped twice"},
      {"exclude: [{x: 1}, {x: 2}]", "4:1", "leaves no point"},
      {"exclude: [[x]]", "4:11", "a list of maps"},
      {"method: bayes", "4:9", "needs a metric"},
      {"  y: {min: 0.1, max: 0.2}\nmethod: random\nexclude: [{y: 0.1}]", "6:12", "continuous"},
      {"  y: {values: [1, 2], probabilities: [0.5, 0.2]}\nmethod: random", "4:38", "add up to 0.7"},
      {"  y: {values: [1, 2], probabilities: [1]}\nmethod: random", "4:38", "each of the 2"},
      {"  y: {distribution: log_uniform_values, min: 0, max: 1}\nmethod: random", "4:46", "above 0"},
      {"  y: {distribution: log_uniform, min: 1, max: 1000}\nmethod: random", "4:3", "exponents"},
      {"  y: {distribution: normal, min: 0, max: 1}\nmethod: random", "4:29", "takes mu and sigma"},
      {"  y: {distribution: int_uniform, min: 0.5, max: 3}\nmethod: random", "4:21", "use 'uniform'"},
      {"  y: {parameters: {z: 1}, values: [1]}", "4:27", "keep one"},
      {"  y:\n    values: [1]\n    a: [1, 2]", "6:5", "is indented under"},
      {"early_terminate: {min_iter: 3}", "4:1", "needs a type"},
      {"repeats: 0", "4:10", "repeats"},
  };
  for (const auto& [lines, location, hint] : cases)
    EXPECT_THAT(error_in(with_x("[1, 2]") + lines),
                AllOf(StartsWith("s.yaml:" + location + ": error"), HasSubstr(hint)));
}

TEST(Spaces, LikelyMistakesGetAWarning) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"  y: {distribution: log_uniform, min: 1e-4, max: 3e-3}\nmethod: random",
       "'log_uniform_values' takes the values"},
      {"  y: {distribution: q_log_uniform_values, min: 1, max: 64, q: 8}\nmethod: random", "can make 'y' 0"},
      {"  o: [sgd, adam]\n  y: {value: 1, when: {o: [adma]}}", "did you mean 'adam'"},
      {"method: sobol", "until you stop it, or all 2 points"},
      {"metric: loss\nearly_terminate: {type: hyperband, min_iter: 2, eta: 1}", "5:54: warning"},
      {"early_terminate: median", "without a 'metric'"},
      {"repeats: 2\nrun_cap: 3", "counts trials"},
      {"metric: {name: loss, goal: find a good model}", "minimize or maximize"},
  };
  for (const auto& [lines, warning] : cases)
    EXPECT_THAT(warnings_in(with_x("[1, 2]") + lines), HasSubstr(warning));
  EXPECT_EQ(
      warnings_in(with_x("{distribution: log_uniform, min: -9.2, max: -3}") + "method: random\nrun_cap: 5"),
      "");
}

}  // namespace
}  // namespace sweep::test
