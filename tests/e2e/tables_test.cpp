#include "orchestrator/base/text.h"
#include "support/project.h"

namespace sweep::test {
namespace {

class Tables : public Project {
 protected:
  std::string at_80_columns(const std::string& command) {
    return output_of("TERM=xterm NO_COLOR=1 script -qec \"stty cols 80; " + command +
                     "\" /dev/null | tr -d '\\r'");
  }
};

TEST_F(Tables, FitANarrowTerminalAndSayWhatIsLeftOut) {
  write_sweep(R"(method: random
run_cap: 3
metric: loss
parameters:
  x: {min: 0.0, max: 1.0}
  learning_rate_schedule: [a_rather_long_name_for_a_schedule_with_restarts, another_long_name_for_a_plain_schedule]
  weight_decay_of_the_head: {min: 0.0, max: 1.0}
  weight_decay_of_the_body: {min: 0.0, max: 1.0})",
              "report 1 $x");
  output_of("sweep run s.yaml --sweep a-sweep-with-a-name-that-is-long-enough-to-matter");
  for (const char* command :
       {"top", "list", "compare 0 1 2", "query 'SELECT * FROM results'", "importance"}) {
    const std::string table = at_80_columns(std::string("sweep ") + command);
    for (const std::string_view line : split(table, '\n')) EXPECT_LE(line.size(), 80U) << table;
  }
  const std::string top = at_80_columns("sweep top");
  EXPECT_THAT(top, ::testing::ContainsRegex("^trial +loss +x +learning_rate_schedule"));
  EXPECT_THAT(top, ::testing::ContainsRegex("leaves out .*epochs"));
  EXPECT_THAT(output_of("sweep top"),
              ::testing::AllOf(HasSubstr("of_the_body  epochs"), Not(HasSubstr("..."))));
}

TEST_F(Tables, ForAPaperHaveTheMeanAndSpread) {
  write_sweep("metric: loss\nrepeats: 3\nparameters: {x: [-1, 2], rate: {values: [1e-5, 1e-6]}}",
              "report 1 $x.$SWEEP_REPEAT");
  output_of("sweep run s.yaml");
  EXPECT_THAT(output_of("sweep top -n1 --format markdown"),
              ::testing::MatchesRegex(
                  "\\| trial \\| +loss \\| repeats .*\n\\| -+: .*\n\\| +0 \\| -1.10 ± 0.10 \\| +3 \\|.*"));
  EXPECT_THAT(output_of("sweep top -n1 --format latex"),
              HasSubstr(R"(0 & $-1.10 \pm 0.10$ & 3 & $-1$ & $1 \times 10^{-5}$ \\)"));
  for (const char* command :
       {"top", "list", "status", "show 0", "compare 0 1", "export", "export --epochs", "importance",
        "plan s.yaml", "read sweeps.db.d/s/0/attempt-1.log", "query 'SELECT 1'", "replicate -n1 --seeds 2"}) {
    EXPECT_THAT(output_of(std::string("sweep ") + command + " --format latex"),
                ::testing::AllOf(StartsWith("\\begin{tabular}"), ::testing::EndsWith("\\end{tabular}")))
        << command;
    EXPECT_THAT(output_of(std::string("sweep ") + command + " --format markdown"), StartsWith("| "))
        << command;
  }
}

TEST_F(Tables, HaveTheChosenColumnsAndWarnOfAMeanOfLuckySeeds) {
  write_sweep("metric: loss\nrepeats: 2\nparameters: {x: [1, 2]}", "report 1 $x.$SWEEP_REPEAT");
  output_of("sweep run s.yaml && sweep note 1 second");
  EXPECT_EQ(output_of("sweep top -n1 --columns x,note,loss"), "x  note    loss\n1  second  1.05");
  EXPECT_THAT(sh("sweep top --columns los").err, HasSubstr("'loss'"));
  for (const std::string command : {"top", "plot history"}) {
    EXPECT_THAT(sh("sweep " + command + " --where 'loss < 2.05'").err, HasSubstr("some repeats of 1 point"));
    EXPECT_THAT(sh("sweep " + command + " --where 'x < 2'").err, Not(HasSubstr("some repeats")));
  }
}

TEST_F(Tables, MarkdownKeepsTextAsText) {
  write_sweep("parameters: {x: 1}", "true");
  output_of("sweep run s.yaml");
  folder_.write("q.sql", "SELECT 'a|b <i>*c*</i> [d](e) _f_ g_h' || char(10) AS text");
  EXPECT_THAT(output_of(R"sh(sweep query "$(cat q.sql)" --format markdown)sh"),
              HasSubstr(R"(| a\|b &lt;i\>\*c\*&lt;/i\> \[d\](e) \_f\_ g_h\\)"));
}

TEST_F(Tables, LatexWithAwkwardNamesCompiles) {
  if (sh("command -v pdflatex pdftotext").out.find("pdflatex") == std::string::npos)
    GTEST_SKIP() << "This needs pdflatex and pdftotext, which scripts/test --all installs";
  write_sweep("parameters: {x: 1}", "true");
  output_of("sweep run s.yaml");
  folder_.write("q.sql", R"(WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 1000)
      SELECT '[a] 50% & #1 {b}' AS "*$_^~\", -2e-7 AS "β 中" UNION ALL SELECT '\input{secret} --flag <a>', 9e999
      UNION ALL SELECT char(n), NULL FROM c)");
  folder_.write("paper.tex", "\\documentclass{article}\\begin{document}\\input{table}\\end{document}");
  output_of(
      R"sh(sweep query "$(cat q.sql)" --format latex > table.tex && pdflatex -halt-on-error paper.tex </dev/null)sh");
  EXPECT_THAT(output_of("pdftotext -layout paper.pdf -"),
              ::testing::AllOf(HasSubstr("[a] 50% & #1 {b}"), HasSubstr("\\input{secret} --flag <a>"),
                               HasSubstr("[U+4E2D]")));
}

}  // namespace
}  // namespace sweep::test
