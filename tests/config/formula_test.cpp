#include "config/loading.h"

namespace sweep::test {
namespace {

std::string with_parameters(const std::string& parameters) {
  return "program: echo\nparameters: {" + parameters + "}\n";
}

std::string computed_points(const std::string& parameters) {
  const Space space = load(with_parameters(parameters)).spec.space;
  std::vector<std::string> points;
  for (auto at = space.first_position_from(0); at; at = space.first_position_from(*at + 1))
    points.push_back(Value(space.point_at(space.coordinates_at(*at))).json());
  return join(points, " ");
}

TEST(Compute, GivesNumbersTextsAndListsFromOtherParameters) {
  EXPECT_EQ(computed_points("lr: {compute: '0.1 * n / 256'}, n: [96, 256]"),
            R"({"n": 96, "lr": 0.0375} {"n": 256, "lr": 0.1})");
  EXPECT_EQ(
      computed_points(
          R"-(a: {parameters: {n: 8}}, half: {compute: '"a.n" / 2'}, both: {compute: 'json_array("a.n", half)'},
                          tag: {compute: "'n' || half"})-"),
      R"({"a": {"n": 8}, "half": 4, "both": [8, 4], "tag": "n4"})");
}

TEST(Compute, IsAbsentWithItsInputOrByItsOwnCondition) {
  EXPECT_EQ(
      computed_points(
          "o: [a, b], m: {value: 2, when: {o: a}}, x: {compute: m * 2}, y: {compute: '1', when: {o: b}}"),
      R"({"o": "a", "m": 2, "x": 4} {"o": "b", "y": 1})");
}

TEST(Compute, LocatesAStoredPointOnlyIfItsValueIsTheSameToday) {
  const Space space = load(with_parameters("n: [1, 2], x: {compute: n * n}")).spec.space;
  EXPECT_TRUE(space.locate({{"n", 2}, {"x", 4}}));
  EXPECT_FALSE(space.locate({{"n", 2}, {"x", 5}}));
  EXPECT_FALSE(space.locate({{"n", 2}}));
  EXPECT_NE(space.identity(), load(with_parameters("n: [1, 2], x: {compute: n * 1}")).spec.space.identity());
}

TEST(Compute, WarnsOfADroppedRemainderAndOfNoValue) {
  EXPECT_THAT(warnings_in(with_parameters("n: [256, 64], lr: {compute: n / 256 * 0.1}")),
              HasSubstr("this is 0.0 for n=64, because SQL drops the remainder of two integers; for 0.025"));
  EXPECT_THAT(warnings_in(with_parameters("n: [1, 0], x: {compute: 1.0 / n}")),
              HasSubstr("no value for n=0"));
  EXPECT_EQ(warnings_in(with_parameters("n: [7, 9], half: {compute: n / 2}")), "");
}

TEST(Compute, NamesTheLineAndTheMendOfAMistake) {
  const auto error_for = [](const std::string& formula) {
    return error_in(
        "program: echo\nparameters:\n  units: [1, 2]\n  a.b: 1\n  s: ${trial}\n  x:\n    compute: " +
        formula);
  };
  EXPECT_THAT(error_for("unitz * 2"), AllOf(StartsWith("s.yaml:7:"), HasSubstr("did you mean 'units'")));
  EXPECT_THAT(error_for("a.b"), HasSubstr("write that name as \"a.b\""));
  EXPECT_THAT(error_for("'\"unitz\"'"), HasSubstr("no such column"));
  EXPECT_THAT(error_for("2 ** units"), HasSubstr("pow(a, b)"));
  EXPECT_THAT(error_for("x + 1"), HasSubstr("only those above it"));
  EXPECT_THAT(error_for("s + 1"), HasSubstr("holds a macro"));
  for (const char* formula :
       {"random()", "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT max(n) FROM r"})
    EXPECT_THAT(error_for(formula), HasSubstr("always get the same value"));
  EXPECT_THAT(error_in(with_parameters("n: 1, x: {compute: n}") + "exclude: [{x: 1}]"),
              HasSubstr("is computed"));
}

}  // namespace
}  // namespace sweep::test
