#include <algorithm>

#include "config/loading.h"
#include "orchestrator/config/keys.h"
#include "orchestrator/config/source_file.h"
#include "orchestrator/model/json.h"

namespace sweep::test {
namespace {

const std::string kPlain = with_x("[1, 2]");

TEST(SweepFile, HasTheDocumentedDefaults) {
  const LoadedSweep sweep = load(kPlain + "metric: loss");
  EXPECT_EQ(sweep.spec.name, "s");
  EXPECT_EQ(sweep.spec.jobs, 1);
  EXPECT_EQ(sweep.spec.limits.grace, 10);
  EXPECT_EQ(sweep.spec.objective, (Objective{"loss", Goal::kMinimize, Summary::kLast}));
  EXPECT_THAT(sweep.warnings, ElementsAre());
}

TEST(SweepFile, UnknownKeysAreErrorsOnlyWhenCloseToKnownOnes) {
  EXPECT_EQ(error_in(kPlain + "retrys: 2"),
            "s.yaml:4:1: error: unknown key 'retrys'; did you mean 'retries'?");
  EXPECT_EQ(warnings_in(kPlain + "owner: me"), "s.yaml:4:1: warning: unknown key 'owner' is ignored");
  EXPECT_EQ(warnings_in(kPlain + "entity: lab\nproject: p"), "");
}

TEST(SweepFile, WarnsOfSlurmSettingsWithoutTheSlurmExecutor) {
  EXPECT_THAT(warnings_in(kPlain + "slurm: {partition: gpu}"), HasSubstr("no effect"));
}

TEST(SweepFile, WrongSettingsSayWhatIsExpected) {
  for (const char* line :
       {"jobs: 0", "jobs: two", "timeout: soon", "timeout: 0", "memory: 4", "gpus: 1.5", "cwd: here",
        "seed: -1", "env: [a]", "command: []", "metric: {name: a, goal: up}"}) {
    EXPECT_THAT(error_in(kPlain + line), AllOf(StartsWith("s.yaml:4:"), HasSubstr("must be"))) << line;
  }
  EXPECT_THAT(error_in(""), HasSubstr("sweep init"));
  EXPECT_THAT(error_in("program: echo"), HasSubstr("'parameters' is missing"));
  EXPECT_THAT(warnings_in(kPlain + "metric: val_accuracy"), HasSubstr("goal: maximize"));
}

TEST(Yaml, BrokenSyntaxIsTracedToItsLine) {
  EXPECT_THAT(error_in(with_x("[1, 2\n  y: 3\njobs: 2")),
              StartsWith("s.yaml:3:6: error: this '[' is never closed"));
  EXPECT_THAT(error_in(with_x("\"relu\n  y: 3")),
              StartsWith("s.yaml:3:6: error: this quote is never closed"));
  EXPECT_THAT(error_in(kPlain + "command: [echo, ${args}]"), StartsWith("s.yaml:4:17: error: inside [ ]"));
  EXPECT_THAT(error_in(with_x("*.csv")), AllOf(StartsWith("s.yaml:3:"), HasSubstr("quotes")));
  EXPECT_THAT(error_in(with_x(R"("C:\data")")), AllOf(StartsWith("s.yaml:3:"), HasSubstr("single quotes")));
  EXPECT_THAT(error_in(kPlain + " y: 2"), AllOf(StartsWith("s.yaml:4:"), HasSubstr("indentation")));
  EXPECT_THAT(error_in(",\n"), HasSubstr("comma"));
}

TEST(Yaml, NothingIsDroppedSilently) {
  EXPECT_EQ(error_in(kPlain + "  x: 3"),
            "s.yaml:4:3: error: 'x' is given twice, first on line 3; remove one");
  EXPECT_THAT(error_in(kPlain + "---\njobs: 2"), StartsWith("s.yaml:5:1: error: a second YAML document"));
  EXPECT_THAT(error_in(with_x("!!python/tuple [1, 2]")), HasSubstr("tag"));
  EXPECT_THAT(error_in(with_x(R"("a\0b")")), HasSubstr("NUL"));
}

TEST(Yaml, AliasesAndMergesWork) {
  const LoadedSweep sweep =
      load("program: echo\nparameters:\n  a: &r {min: 1, max: 3}\n  b: *r\n  c: {<<: *r, max: 2}");
  EXPECT_EQ(sweep.spec.space.size(), 3 * 3 * 2);
}

TEST(Yaml, AliasBombsAndDeepNestingHitALimit) {
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 30; ++i) {
    const std::string last = "*a" + std::to_string(i - 1);
    bomb +=
        "a" + std::to_string(i) + ": &a" + std::to_string(i) + " [" + join({last, last, last}, ", ") + "]\n";
  }
  EXPECT_THAT(error_in(bomb), HasSubstr("limit of 200,000 values"));
  EXPECT_THAT(error_in(with_x(std::string(5000, '[') + std::string(5000, ']'))),
              HasSubstr("limit of 32 levels"));
  EXPECT_THAT(error_in(with_x("&a [*a]")), HasSubstr("refers to a value that contains it"));
  EXPECT_THAT(error_of([] { read_source_file("/dev/zero"); }), HasSubstr("limit of 1 MiB"));
}

TEST(SourceFile, ReadsWhatEditorsSave) {
  const TempFolder folder;
  const auto read = [&](const std::string& bytes) { return read_source_file(folder.write("s.yaml", bytes)); };
  EXPECT_EQ(read("\xEF\xBB\xBFx: \u00e9\r\ny: 2\r"), "x: \u00e9\ny: 2\n");
  EXPECT_EQ(read("x: \xE9"), "x: \u00e9");
  EXPECT_EQ(read(std::string("\xFF\xFEx\0:\0 \0\xE9\0", 10)), "x: \u00e9");
  EXPECT_THAT(error_of([&] { read("a:\n\tb: 1"); }),
              HasSubstr("s.yaml:2:1: error: YAML does not allow tabs"));
  EXPECT_THAT(error_of([&] { read("a:\n\u00A0\u00A0b: 1"); }),
              HasSubstr("s.yaml:2:1: error: a no-break space"));
}

TEST(Overrides, ReachAnyKey) {
  EXPECT_THAT(arguments_of(load(kPlain, {"parameters.x=[3, 1e-3]"})), ElementsAre("3", "1e-3"));
  EXPECT_THAT(arguments_of(load(with_x("{min: 1, max: 2}"), {"parameters.x.max=3"})),
              ElementsAre("1", "2", "3"));
  EXPECT_THAT(arguments_of(load(with_x("{min: 1, max: 2}"), {"parameters.x.value=7"})), ElementsAre("7"));
  EXPECT_THAT(load(kPlain, {"parameters.model.depth=4"}).spec.space.names(), ElementsAre("x", "model.depth"));
  EXPECT_EQ(load(kPlain + "metric: a", {"metric.goal=maximize"}).spec.objective,
            (Objective{"a", Goal::kMaximize}));
  EXPECT_EQ(load(kPlain, {"env.A=b=c"}).spec.env.at("A"), "b=c");
  EXPECT_EQ(load(kPlain + "timeout: 1h", {"timeout="}).spec.limits.timeout, std::nullopt);
}

TEST(Overrides, MistakesNameTheOption) {
  EXPECT_THAT(error_in(kPlain, {"x=3"}), HasSubstr("write --set parameters.x=3"));
  EXPECT_THAT(error_in(kPlain, {"jobs"}), HasSubstr("KEY=VALUE"));
  EXPECT_THAT(error_in(kPlain, {"colour=red"}), HasSubstr("unknown key"));
  EXPECT_THAT(error_in(kPlain, {"jobs=many"}), StartsWith("--set 'jobs=many': error:"));
}

TEST(Schema, ListsExactlyTheKeysThatTheParserSupports) {
  const Value schema = parse_json(try_read_file(SOURCE_FOLDER "/schemas/sweep.schema.json").value()).value();
  const auto keys_under = [&](std::vector<std::string> path) {
    const Value* node = &schema;
    path.emplace_back("properties");
    for (const std::string& key : path) node = &field(node->fields(), key);
    std::vector<std::string> keys;
    std::ranges::transform(node->fields(), std::back_inserter(keys), &Field::name);
    return keys;
  };
  using ::testing::UnorderedElementsAreArray;
  EXPECT_THAT(keys_under({}), UnorderedElementsAreArray(sweep_keys().supported));
  EXPECT_THAT(keys_under({"properties", "metric"}), UnorderedElementsAreArray(metric_keys().supported));
  EXPECT_THAT(keys_under({"properties", "early_terminate"}),
              UnorderedElementsAreArray(early_stopping_keys().supported));
  EXPECT_THAT(keys_under({"properties", "slurm"}), UnorderedElementsAreArray(slurm_keys().supported));
  EXPECT_THAT(keys_under({"definitions", "parameter"}),
              UnorderedElementsAreArray(parameter_keys().supported));
}

}  // namespace
}  // namespace sweep::test
