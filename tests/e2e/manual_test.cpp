#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "support/project.h"

namespace sweep::test {
namespace {

const fs::path kSource = SOURCE_FOLDER;

std::vector<std::string> code_blocks(const fs::path& page, const std::string& language) {
  const std::string text = try_read_file(page).value();
  const std::string fence = "```" + language + "\n";
  std::vector<std::string> blocks;
  for (auto start = text.find(fence); start != std::string::npos; start = text.find(fence, start)) {
    start += fence.size();
    blocks.push_back(text.substr(start, text.find("```", start) - start));
  }
  return blocks;
}

class Manual : public Project {
 protected:
  std::string schema_says(const std::string& file) {
    return output_of("python3 " + shell_line({kSource / "tests/support/check_schema.py",
                                              kSource / "schemas/sweep.schema.json", file}));
  }
};

TEST_F(Manual, ExampleQueriesWorkInPlainSqlite) {
  output_of(
      "sweep run --set parameters.data=spirals --set parameters.train_size=200 --set parameters.epochs=3 " +
      shell_word((kSource / "configs/quickstart.yaml").string()));
  const std::vector<std::string> queries = code_blocks(kSource / "docs/database.md", "sql");
  ASSERT_GE(queries.size(), 4);
  for (const std::string& query : queries) EXPECT_NE(sql("\n" + query), "") << query;
}

TEST_F(Manual, ShippedFilesPlanWithoutWarningsAndFitTheSchema) {
  output_of("sweep init");
  std::vector<fs::path> files = {
      folder_ / "sweep.yaml", folder_.write("readme.yaml", code_blocks(kSource / "README.md", "yaml").at(0))};
  folder_.write("train.py", "import os; print(os.environ['SWEEP_PARAMS'])");
  files.push_back(folder_.write("search.yaml", code_blocks(kSource / "docs/search.md", "yaml").at(0)));
  for (const auto& entry : fs::directory_iterator(kSource / "configs")) {
    if (entry.path().extension() == ".yaml") files.push_back(entry.path());
  }
  for (const fs::path& file : files) {
    const Result plan = sh("sweep plan " + shell_word(file.string()));
    EXPECT_EQ(plan.status, 0);
    EXPECT_EQ(plan.err, "");
    EXPECT_EQ(schema_says(file), "valid") << file;
  }
  EXPECT_EQ(output_of("sweep schema") + "\n", try_read_file(kSource / "schemas/sweep.schema.json"));
}

TEST_F(Manual, SchemaAndParserAgreeOnWhatIsValid) {
  for (const std::string setting : {"jobs: 2",
                                    "jobs: 0",
                                    "gpus: 0.5",
                                    "gpus: 1.5",
                                    "timeout: 1h30m",
                                    "timeout: soon",
                                    "memory: 4GiB",
                                    "memory: 4",
                                    "cwd: trial",
                                    "cwd: here",
                                    "method: sobol",
                                    "method: best",
                                    "repeats: 0",
                                    "early_terminate: median",
                                    "early_terminate: {type: asha}",
                                    "exclude: [x]",
                                    "metric: loss",
                                    "metric: {goal: minimize}",
                                    "retries: -1",
                                    "metric: {name: a, summary: mean}",
                                    "command: []",
                                    "env: {A: [1]}",
                                    "  y: []",
                                    "  y: {min: 1}",
                                    "  y: {min: 1, max: 3, step: 0}",
                                    "  y: {values: [[1], null]}",
                                    "  y: {distribution: normal}\nmethod: random",
                                    "  y: {distribution: cauchy}",
                                    "  y: {parameters: {z: [1, 2]}}"}) {
    folder_.write("s.yaml", "program: echo\nparameters:\n  x: 1\n" + setting);
    EXPECT_EQ(schema_says("s.yaml"), sh("sweep plan s.yaml").status == 0 ? "valid" : "invalid") << setting;
  }
}

// Each fixture was dumped from the release that introduced its schema. Whatever it is migrated to,
// the views must answer as they did, and the sweep must be able to go on.
TEST_F(Manual, DatabasesOfEveryReleaseOpenWholeAndResume) {
  for (const auto& entry : fs::directory_iterator(kSource / "tests/store/fixtures")) {
    if (entry.path().extension() != ".sql") continue;
    SCOPED_TRACE(entry.path());
    output_of("rm -rf * && cp " + shell_word(entry.path().parent_path().string()) +
              "/{old.yaml,old.sh} . && sqlite3 sweeps.db < " + shell_word(entry.path().string()));
    std::vector<std::pair<std::string, std::string>> answers;
    for (const std::string view : {"sweeps", "trials", "attempts", "epochs", "metrics"}) {
      const std::string query = "SELECT " +
                                sql("SELECT group_concat(name) FROM pragma_table_info('" + view + "')") +
                                " FROM " + view + " ORDER BY 1, 2, 3, 4";
      answers.emplace_back(query, sql(query));
    }
    EXPECT_THAT(output_of("sweep status"), HasSubstr("6: 2 completed, 2 failed"));
    for (const auto& [query, answer] : answers) EXPECT_EQ(sql(query), answer);
    EXPECT_EQ(sh("sweep resume --take-over").status, 1);
    EXPECT_EQ(sql("SELECT trial, state, objective, epochs, attempts, current FROM trials"),
              "0|completed|0.0|2|1|0\n1|completed|1.0|2|1|1\n2|failed||1|1|1\n3|failed||2|1|1\n4|completed|4."
              "0|2|1|1\n5|completed|5.0|2|2|1\n6|completed|6.0|2|1|1");
  }
}

}  // namespace
}  // namespace sweep::test
