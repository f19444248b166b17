#include <map>

#include "orchestrator/base/quote.h"
#include "support/project.h"

namespace sweep::test {
namespace {

class Plots : public Project {
 protected:
  // Uses a strict XML parser, so this also checks that the file is well-formed.
  std::string text_in_svg(const std::string& file) {
    return output_of(
        "python3 -c 'import sys, xml.etree.ElementTree as E; "
        "print(*E.parse(sys.argv[1]).getroot().itertext())' " +
        file);
  }
};

TEST_F(Plots, PerTrialFilesKeepTextAsTextAndNumbersAsNumbers) {
  write_sweep("parameters: {x: [1, \"<a>&\\e[2J\\uffff\"]}\nmax_failures: 0",
              R"([ "$x" = 1 ] || exit 1
                 echo '@sweep {"epoch": 1, "seconds": 2, "=1+1": -3, "<b>&": NaN}'
                 echo '@sweep {"epoch": 2, "seconds": 2, "=1+1": -4e300, "<b>&": 1}')");
  sh("sweep run s.yaml");
  output_of("sweep export --per-trial out/curves");
  EXPECT_EQ(output_of("echo out/curves/*"),
            "out/curves/0.csv out/curves/0.svg out/curves/1.csv out/curves/1.svg");
  EXPECT_EQ(folder_.read("out/curves/0.csv"),
            "trial,epoch,seconds,metrics.=1+1,metrics.<b>&\n0,1,2.0,-3.0,NaN\n0,2,2.0,-4e+300,1.0\n");
  EXPECT_THAT(text_in_svg("out/curves/0.svg"),
              ::testing::AllOf(HasSubstr("<b>& (NaN at epoch 1)"), HasSubstr("seconds per epoch")));
  EXPECT_THAT(folder_.read("out/curves/0.svg"), Not(::testing::ContainsRegex("nan|inf")));
  EXPECT_THAT(text_in_svg("out/curves/1.svg"),
              ::testing::AllOf(HasSubstr("failed (exit_code)"), HasSubstr("<a>&\\x1b[2J")));

  EXPECT_THAT(sh("sweep export --per-trial s.yaml").err, HasSubstr("cannot make the folder 's.yaml'"));
  EXPECT_EQ(sh("sweep export --per-trial out --epochs").status, 2);
}

TEST_F(Plots, ASweepIsDrawnByTrialByEpochAndByParameter) {
  write_sweep("metric: loss\nparameters: {x: [3, 1, 2, 4, 5, 6, 70, 800], kind: ['<a>', b], fixed: 1}",
              "report 1 900; report 2 $x");
  output_of("sweep run s.yaml && sweep plot overview");
  EXPECT_THAT(text_in_svg("overview.svg"),
              ::testing::AllOf(HasSubstr("16 completed trials. The lowest loss is best"),
                               HasSubstr("best so far"), HasSubstr("trial 2"), HasSubstr("x (log scale)"),
                               HasSubstr("<a>"), Not(HasSubstr("trial 0")), Not(HasSubstr("fixed"))));
  output_of("sweep plot curves --where 'x > 6' -o few.svg");
  EXPECT_THAT(text_in_svg("few.svg"), ::testing::AllOf(HasSubstr("trial 12"), Not(HasSubstr("best so far"))));
  EXPECT_THAT(output_of("sweep plot history --where 'trial = 0' -o -"),
              Not(::testing::ContainsRegex("nan|inf")));

  EXPECT_THAT(sh("sweep plot curves --by seconds").err, HasSubstr("has no curve"));
  EXPECT_THAT(sh("sweep plot history --where 'x < 0'").err, HasSubstr("no completed trial"));
  EXPECT_THAT(sh("sweep plot history -o a.jpg").err, HasSubstr(".svg, .png or .pdf"));
  EXPECT_THAT(sh("sweep plot history --size 900x600").err, HasSubstr("1.5 to 20 inches"));
  EXPECT_THAT(sh("sweep plot heatmap --axes x,knd").err, HasSubstr("did you mean 'kind'"));
  EXPECT_THAT(sh("sweep report -o fig.pdf").err, HasSubstr("`sweep plot`"));
  EXPECT_THAT(sh("sweep plot pie").err, HasSubstr("not 'pie'"));
  EXPECT_EQ(output_of("echo *.svg*"), "few.svg overview.svg");
}

TEST_F(Plots, EveryKindComesInEveryFormatWithItsTextAsText) {
  write_sweep(
      "metric: loss\nparameters: {x: [1, 2, 3, 4], '<β>&': [1, 2, 3]}",
      R"(for e in 1 2 3; do echo "@sweep {\"epoch\": $e, \"seconds\": 2, \"loss\": $((x * 10 + ${2#*=} - e))}"; done)");
  output_of("sweep run s.yaml");
  for (const auto& [kind, text] : std::map<std::string, std::string>{{"curves", "trial 0: x=1, <β>&=1"},
                                                                     {"heatmap", "<β>&"},
                                                                     {"history", "best so far"},
                                                                     {"importance", "<β>&"},
                                                                     {"pareto", "Pareto front"},
                                                                     {"times", "seconds per epoch"}}) {
    output_of("for type in svg png pdf; do sweep plot " + kind + " -o a.$type || exit; done");
    EXPECT_THAT(text_in_svg("a.svg"), HasSubstr(text));
    EXPECT_THAT(output_of("pdftotext a.pdf -"), HasSubstr(text));
    EXPECT_THAT(output_of("pdfinfo a.pdf"), HasSubstr("237.6 x 180 pts"));
    EXPECT_EQ(output_of("echo $(od -An -tu2 --endian=big -j16 -N8 a.png)"), "0 990 0 750");
  }
  output_of("sweep plot heatmap --axes 'x,<β>&' --where 'x > 3' --size 10x5cm");
  EXPECT_THAT(text_in_svg("heatmap.svg"),
              ::testing::AllOf(::testing::ContainsRegex("38.0.*39.0.*40.0"), Not(HasSubstr("28"))));
  EXPECT_EQ(sh("ln -s /dev/full full.pdf && sweep plot history -o full.pdf").status, 3);
}

TEST_F(Plots, ExtremeValuesAndMissingFontsStillGiveAFigure) {
  write_sweep("metric: loss\nparameters: {x: [1e308, -1e308, 0, 1e-320, 1], \"\\U00013000\": [a, b]}",
              "report 1 NaN; report 2 $x; report 3 $x");
  output_of("sweep run s.yaml");
  for (const std::string options :
       {"overview", "overview --log", "heatmap", "pareto", "overview --where 'x = 0'"}) {
    EXPECT_THAT(output_of("sweep plot " + options + " -o -"),
                Not(::testing::ContainsRegex("[ \"ML(-](nan|inf)")))
        << options;
    output_of("sweep plot " + options + " -o a.png");
  }
  folder_.write("no-fonts.conf", "<fontconfig></fontconfig>");
  EXPECT_THAT(
      output_of("FONTCONFIG_FILE=$PWD/no-fonts.conf sweep plot heatmap -o a.pdf && pdftotext a.pdf -"),
      HasSubstr("[U+13000]"));
}

TEST_F(Plots, CompareShowsWhatDiffersAndDrawsCurvesAcrossSweeps) {
  write_sweep("metric: loss\nparameters: {x: [1, 2], y: 5}",
              "report 1 9; report 2 $x; [ $x = 1 ] || { echo KeyError: 2 >&2; exit 1; }");
  sh("sweep run s.yaml --sweep old; echo '# edited' >> trial.sh; sweep run s.yaml");
  EXPECT_THAT(output_of("sweep compare old:0 1 -o a.svg --format csv"),
              ::testing::ContainsRegex(
                  "^kind,name,old:0,1\nparameter,x,1,2\ncode,trial.sh,.*\ntrial,error,,KeyError: 2\n"));
  EXPECT_THAT(text_in_svg("a.svg"), ::testing::ContainsRegex("old:0.*trial 1"));
  EXPECT_THAT(output_of("TERM=xterm script -qec 'sweep compare old:0 1' /dev/null"), HasSubstr("trial 1"));
}

TEST_F(Plots, ShowDrawsIntoAPipeOnlyWhenAsked) {
  write_sweep("parameters: {x: 1}", R"(for e in 0 1 2 3 4 5 6 7 8; do
                   echo "@sweep {\"loss\": $((8 - e)), \"val_loss\": 6, \"a\\u001b[2J\": $e}"; done)");
  output_of("sweep run s.yaml");
  EXPECT_THAT(output_of("sweep show 0"), Not(HasSubstr("epoch 1 ")));
  const std::string plots = output_of("LC_ALL=C sweep show 0 --plot");
  EXPECT_THAT(plots, ::testing::ContainsRegex(" 8 \\+\\*+ .*\n.*\n +\\|o+ val_loss.*\n.*\n +4 \\+ +\\*+ "));
  EXPECT_THAT(plots, ::testing::ContainsRegex(" 0 \\+ +\\*+ loss"));
  EXPECT_THAT(plots, Not(HasSubstr("\x1b")));
}

TEST_F(Plots, ImportanceSeparatesEffectsOnTheMetricAndOnTime) {
  write_sweep("metric: loss\nparameters: {x: [1, 2, 3, 4, 5], y: [1, 2, 3, 4], fixed: 1}",
              R"(echo "@sweep {\"loss\": ${2#*=}, \"other\": $x}")");
  output_of("sweep run s.yaml");
  sql("UPDATE trial_record SET seconds = json_extract(params, '$.x')");
  EXPECT_EQ(output_of("sweep importance --format csv | cut -d, -f1"), "parameter\ny\nx");
  const Value rows = field(json_of("sweep importance --format json").fields(), "parameters");
  EXPECT_GT(field(rows.items().at(0).fields(), "metric_share").real(), 0.9);
  EXPECT_GT(field(rows.items().at(1).fields(), "time_share").real(), 0.9);
  EXPECT_THAT(output_of("sweep importance --by other"),
              ::testing::ContainsRegex("^parameter +other +trial time\nx +(100|9.)% "));
  EXPECT_THAT(sh("sweep importance --by lose").err, HasSubstr("did you mean 'loss'"));
}

TEST_F(Plots, ReportNeverReplacesTheDatabase) {
  write_sweep("parameters: {x: 1}", "report 1 1");
  output_of("sweep run s.yaml");
  EXPECT_EQ(sh("sweep report -o sweeps.db").status, 2);
  EXPECT_EQ(sh("sweep report -o /dev/full").status, 3);
  EXPECT_THAT(output_of("sweep report -o -"), StartsWith("<!DOCTYPE html>"));
}

}  // namespace
}  // namespace sweep::test
