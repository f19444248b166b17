#include "config/loading.h"

namespace sweep::test {
namespace {

std::string values_of(const std::string& definition) {
  return join(arguments_of(load(with_x(definition))), " | ");
}

std::string binary_axes(int count) {
  std::string text = "program: echo\nparameters:\n";
  for (int i = 0; i < count; ++i) text += "  p" + std::to_string(i) + ": [0, 1]\n";
  return text;
}

TEST(Parameters, RangesAreExactAndIncludeBothEnds) {
  EXPECT_EQ(values_of("{min: 0.1, max: 0.3, step: 0.1}"), "0.1 | 0.2 | 0.3");
  EXPECT_EQ(values_of("{min: -0.5, max: 0.5, step: 0.5}"), "-0.5 | 0.0 | 0.5");
  EXPECT_EQ(values_of("{min: 1e-5, max: 3e-5, step: 1e-5}"), "1e-05 | 2e-05 | 3e-05");
  EXPECT_EQ(values_of("{min: 100, max: 300, step: 100}"), "100 | 200 | 300");
  EXPECT_EQ(values_of("{min: -3, max: -1.5, step: 1}"), "-3 | -2");
  EXPECT_EQ(values_of("{min: 2, max: 2}"), "2");
  EXPECT_THAT(warnings_in(with_x("{min: 0, max: 1, step: 0.3}")), HasSubstr("ends at 0.9"));
}

TEST(Parameters, WandbFormsGiveTheSameGridsAsInWandb) {
  EXPECT_EQ(values_of("{distribution: int_uniform, min: 1, max: 3}"), "1 | 2 | 3");
  EXPECT_EQ(values_of("{distribution: q_uniform, min: 16, max: 48, q: 16}"), "16 | 32");
  EXPECT_EQ(values_of("{distribution: categorical, values: [a, b]}"), "a | b");
  EXPECT_EQ(values_of("{value: [5, 7]}"), "[5, 7]");
  EXPECT_EQ(values_of("{values: 1}"), "1");
}

TEST(Parameters, ScalarsReachTheProgramAsWritten) {
  EXPECT_EQ(values_of("[no, en, on, off, y, 00500, 010, 1e-5, 2.0e-5, 1_000, 0x1F]"),
            "no | en | on | off | y | 00500 | 010 | 1e-5 | 2.0e-5 | 1_000 | 0x1F");
  EXPECT_EQ(values_of("\"noise(0.4, 0.5)\""), "noise(0.4, 0.5)");
  EXPECT_EQ(Value(load(with_x("00500")).spec.space.example()).json(), R"({"x": "00500"})");
  EXPECT_EQ(Value(load(with_x("1e-5")).spec.space.example()).json(), R"({"x": 1e-05})");
}

TEST(Parameters, OtherValuesAreWrittenAsPythonPrintsThem) {
  EXPECT_EQ(values_of("[null, 0.05, true, 'true', .inf]"), "None | 0.05 | True | true | inf");
  EXPECT_EQ(values_of("[[64], [64, 32], {a: [b, 1e-1, ~]}]"), "[64] | [64, 32] | {'a': ['b', 0.1, None]}");
}

TEST(Parameters, TwoSpellingsOfANumberRunOnce) {
  EXPECT_EQ(values_of("[1e-3, 0.001]"), "1e-3");
  EXPECT_EQ(values_of("['3.10', '3.1']"), "3.10 | 3.1");
  EXPECT_THAT(warnings_in(with_x("[3.10, 3.1]")),
              StartsWith("s.yaml:3:13: warning: 3.10 and 3.1 are the same number, which runs once; quote"));
}

TEST(Parameters, TheLastOneVariesFastest) {
  const Space space = load("program: echo\nparameters: {z: [1, 2], a: [x, y]}").spec.space;
  EXPECT_EQ(Value(space.point_at(space.coordinates_at(1))).json(), R"({"z": 1, "a": "y"})");
  EXPECT_EQ(Value(space.point_at(space.coordinates_at(2))).json(), R"({"z": 2, "a": "x"})");
}

TEST(Parameters, HugeGridsAreCountedWithoutBeingListed) {
  EXPECT_EQ(load(binary_axes(30)).spec.space.size(), 1 << 30);
  EXPECT_EQ(load(with_x("{min: 1, max: 100000000000000000}")).spec.space.size(), 100'000'000'000'000'000);
  EXPECT_THAT(error_in(binary_axes(70)),
              StartsWith("s.yaml:65:3: error: with 'p62' the grid exceeds the limit"));
}

TEST(Parameters, MistakesNameTheLineAndTheFix) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"[]", "give it a value"},
      {"{min: 5, max: 1}", "swap them"},
      {"{min: 0.1, max: 0.5}", "add a 'step'"},
      {"{min: 0, max: 1, step: 0}", "above 0"},
      {"{min: a, max: 1}", "must be a number"},
      {"{min: 1}", "both 'min' and 'max'"},
      {"{min: 0, max: 1, step: 1e-30}", "limit of 15 digits"},
      {"{valeus: [1]}", "did you mean 'values'"},
      {"{values: [1], min: 0}", "keep one"},
      {"{values: }", "must be a list"},
      {"{values: [1], data: spirals}", "'data' is indented under 'x'"},
      {"{distribution: uniform, values: [1]}", "does not go with 'values'"},
      {"{values: [1], y: [2]}", "'y' is indented under 'x'"},
      {"{distribution: log_uniform, min: 1e-4, max: 3e-3}",
       "exponents, unlike those of 'log_uniform_values'"},
      {std::string(40'000, 'a'), "limit of 32 KiB"},
  };
  for (const auto& [definition, hint] : mistakes) {
    EXPECT_THAT(error_in(with_x(definition)), AllOf(StartsWith("s.yaml:3:"), HasSubstr(hint)));
  }
}

TEST(Parameters, LikelyMistakesGetAWarning) {
  for (const char* mistake : {"32, 64", "[0.1 0.01]", "{values: 1 2 3}", "1..5", "range(1, 4)"}) {
    EXPECT_THAT(warnings_in(with_x(mistake)), HasSubstr("is one string")) << mistake;
  }
  EXPECT_EQ(warnings_in(with_x("[2031-01-02, 1.2.3, '1 2']")), "");
  EXPECT_THAT(join(load(with_x("1"), {"parameters.xx=2"}).warnings, ""), HasSubstr("did you mean 'x'"));
  EXPECT_THAT(warnings_in(with_x("")), HasSubstr("trials get None"));
  EXPECT_THAT(warnings_in(with_x("\u201Crelu\u201D")), HasSubstr("curly quotes"));
}

}  // namespace
}  // namespace sweep::test
