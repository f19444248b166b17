#include <algorithm>
#include <map>
#include <sstream>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "support/notebooks.h"
#include "support/project.h"

namespace sweep::test {
namespace {

const fs::path kSource = SOURCE_FOLDER;

// The contents of the Markdown page's fenced code blocks in this language.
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

std::vector<fs::path> manual_pages() {
  std::vector<fs::path> pages = {kSource / "README.md"};
  for (const auto& entry : fs::directory_iterator(kSource / "docs")) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  std::ranges::sort(pages);
  return pages;
}

class Manual : public Project {
 protected:
  // Expects the JSON Schema's verdict on each YAML text to be "valid" or "invalid", as given. One call checks
  // them all, because importing jsonschema is slow.
  void expect_schema_verdicts(const std::map<std::string, std::string>& verdict_by_text) {
    std::vector<std::string> command = {"python3", kSource / "tests/support/check_schema.py",
                                        kSource / "schemas/sweep.schema.json"};
    for (const auto& [text, verdict] : verdict_by_text)
      command.push_back(folder_.write("checked/" + std::to_string(command.size()) + ".yaml", text));
    std::istringstream verdicts(output_of(shell_line(command)));
    for (const auto& [text, expected] : verdict_by_text) {
      std::string verdict;
      verdicts >> verdict;
      EXPECT_EQ(verdict, expected) << text;
    }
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

// The test first creates all the files, parameters and trials that the examples mention.
TEST_F(Manual, ExampleCommandsInTheDocsAndTheHelpRun) {
  write_sweep(
      "metric: {name: val_accuracy, goal: maximize}\njobs: 2\nparameters: {units: {min: 1, max: 21}, "
      "dropout: [0.1, 0.2], optimizer: adam, lr: 0.001}",
      R"(for i in 1 2; do echo "Epoch $i loss: 0.5 val_loss: 0.$x val_accuracy: 0.$i$x took 2"; done)");
  folder_.write("train.py", "units = 32\nprint('Epoch 1 loss: 0.5')");
  folder_.write("experiment.ipynb", notebook_of({{"units = 32"}, {"print('loss:', 1 / units)"}}));
  folder_.write("houses.csv", "rooms,price\n1,1.5\n2,2.5\n3,3.5\n4,4.5\n5,5.5\n");
  fs::copy(kSource / "configs/keras_loop.py", folder_.path());
  output_of(
      "mv s.yaml sweep.yaml && mkdir -p project .config/fish/completions bin && "
      "ln -s $(command -v python3) bin/python && "
      "for name in first-try units-dropout; do sweep run sweep.yaml --sweep $name --set run_cap=1; done && "
      "sweep run sweep.yaml --db project/sweeps.db --set run_cap=1 && sweep run sweep.yaml && "
      "for log in train.log old.log slow.log fresh.log out.txt; do sweep logs 0 > $log; done");
  std::string examples = output_of(
      "for command in $(sweep --complete '' | cut -f1); do sweep $command --help; done | grep '^  sweep '");
  for (const fs::path& page : manual_pages())
    examples += "\n" + sh("grep -E '^    sweep(-worker)? [-a-z]' " + shell_word(page.string())).out;

  int count = 0;
  for (const std::string_view example : split(examples, '\n')) {
    std::string line(trim(example.substr(0, std::min(example.find(" | "), example.find(" #")))));
    // These have suites of their own: `serve` never exits, and `profile` needs a trial that takes time.
    if (line.empty() || line.starts_with("sweep serve") || line.starts_with("sweep profile")) continue;
    if (line.starts_with("sweep watch")) line = "PATH=$PATH:$PWD/bin SWEEP_DB=watched.db " + line;
    if (line.starts_with("sweep init")) line = "cd $(mktemp -d -p .) && cp ../*.py ../*.ipynb . && " + line;
    if (line.starts_with("sweep-worker")) line += " --epochs=1 --train_size=0.1";
    output_of(line);
    ++count;
  }
  EXPECT_GT(count, 55);
}

TEST_F(Manual, ExampleSweepFilesRun) {
  // This script accepts whatever parameters an example has.
  for (const char* script : {"train.py", "keras_loop.py"})
    folder_.write(script,
                  "import os\nos.environ['SWEEP_PARAMS']\nunits1 = units2 = units3 = dropout = EPOCHS = "
                  "1\nprint('val_accuracy: 0.5')");
  folder_.write("experiment.ipynb",
                notebook_of({{"lr, units = 1, 1", "parameters"}, {"print('val_accuracy:', lr * units)"}}));
  folder_.write("config.yaml", "training: {lr: 1}\nmodel: {layers: [{units: 1}]}");
  int count = 0;
  std::map<std::string, std::string> verdicts;
  for (const fs::path& page : manual_pages()) {
    for (const std::string& block : code_blocks(page, "yaml")) {
      SCOPED_TRACE(block);
      const bool is_whole_file = block.find("parameters:") != std::string::npos;
      folder_.write("s.yaml", block + (is_whole_file ? "" : "program: train.py\nparameters: {x: 1}\n"));
      verdicts[folder_.read("s.yaml")] = "valid";
      output_of(!is_whole_file ? "sweep plan s.yaml"
                               : "rm -rf sweeps.db* && sweep run s.yaml --set run_cap=1 --set executor=local "
                                 "--set gpus= --set preload=");
      count += is_whole_file ? 1 : 0;
    }
  }
  EXPECT_GE(count, 5);
  expect_schema_verdicts(verdicts);
}

TEST_F(Manual, LinksAndAnchorsExist) {
  for (const fs::path& page : manual_pages()) {
    const std::string text = try_read_file(page).value();
    for (auto start = text.find("]("); start != std::string::npos; start = text.find("](", start + 1)) {
      const std::string link = text.substr(start + 2, text.find(')', start) - start - 2);
      if (link.starts_with("https:")) continue;
      const std::vector<std::string_view> parts = split(link, '#');
      const fs::path target = parts[0].empty() ? page : page.parent_path() / parts[0];
      ASSERT_TRUE(fs::exists(target)) << page << ": " << link;
      if (parts.size() == 1) continue;
      const std::string anchors =
          output_of(R"(sed -n '/^#/{s/[^-[:alnum:]_ ]//g; s/^ //; s/ /-/g; s/.*/\L&/p}' )" +
                    shell_word(target.string()));
      EXPECT_THAT(split(anchors, '\n'), ::testing::Contains(parts[1])) << page;
    }
  }
}

TEST_F(Manual, ShippedFilesPlanWithoutWarningsAndMatchTheSchema) {
  output_of("sweep init");
  std::vector<fs::path> files = {
      folder_ / "sweep.yaml", folder_.write("readme.yaml", code_blocks(kSource / "README.md", "yaml").at(0))};
  folder_.write("train.py", "import os; print(os.environ['SWEEP_PARAMS'])");
  files.push_back(folder_.write("search.yaml", code_blocks(kSource / "docs/search.md", "yaml").at(0)));
  for (const auto& entry : fs::directory_iterator(kSource / "configs")) {
    if (entry.path().extension() == ".yaml") files.push_back(entry.path());
  }
  std::map<std::string, std::string> verdicts;
  for (const fs::path& file : files) {
    const Result plan = sh("sweep plan " + shell_word(file.string()));
    EXPECT_EQ(plan.status, 0);
    EXPECT_EQ(plan.err, "");
    verdicts[try_read_file(file).value()] = "valid";
  }
  expect_schema_verdicts(verdicts);
  EXPECT_EQ(output_of("sweep schema") + "\n", try_read_file(kSource / "schemas/sweep.schema.json"));
}

TEST_F(Manual, SchemaAndParserAgreeOnWhatIsValid) {
  std::map<std::string, std::string> parser_verdicts;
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
                                    "exclude: [[x]]",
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
    parser_verdicts[folder_.read("s.yaml")] = sh("sweep plan s.yaml").status == 0 ? "valid" : "invalid";
  }
  expect_schema_verdicts(parser_verdicts);
}

// Each fixture was dumped from the release that introduced its schema. After migration, the views must
// return the same rows as before, and the sweep must resume.
TEST_F(Manual, DatabasesOfEveryReleaseMigrateWithoutLossAndResume) {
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
