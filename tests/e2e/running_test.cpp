#include <csignal>

#include "orchestrator/base/quote.h"
#include "support/project.h"

namespace sweep::test {
namespace {

using Running = Project;

TEST_F(Running, InitThenRunWorksInAnEmptyFolder) {
  const Result result = sh("sweep init && sweep run sweep.yaml -j 2");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.err, HasNoWarning());
  EXPECT_THAT(result.out, StartsWith("trial  val_accuracy  units  dropout"));
  EXPECT_EQ(sql("SELECT count(*), sum(epochs), max(objective) > 0.6 FROM trials WHERE state = 'completed'"),
            "9|90|1");
  EXPECT_EQ(sh("sweep init").status, 2);
}

TEST_F(Running, InitWithAScriptWritesAFileThatRunsUnedited) {
  folder_.write("my: train.py", "open('ran', 'w')");
  output_of("sweep init 'my: train.py' && sweep run sweep.yaml");
  EXPECT_TRUE(folder_.has("ran"));
}

TEST_F(Running, EachTrialIsANewProcessAndEveryEpochIsStored) {
  write_sweep("metric: loss\njobs: 2\nparameters: {x: [3, 1, 2]}",
              "echo $$ >> pids; report 1 9; report 2 $x");
  const Result result = sh("sweep run s.yaml");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, ::testing::ContainsRegex("trial 1 completed after [0-9.]+m?s, loss 1 .x=1."));
  EXPECT_THAT(result.err, HasSubstr("sweep show 1"));
  EXPECT_THAT(result.err + result.out, Not(HasSubstr("\x1b")));
  EXPECT_EQ(
      sql("SELECT trial, state, params, objective, epochs, attempts, current FROM trials"),
      "0|completed|{\"x\": 3}|3.0|2|1|1\n1|completed|{\"x\": 1}|1.0|2|1|1\n2|completed|{\"x\": 2}|2.0|2|1|1");
  EXPECT_EQ(sql("SELECT DISTINCT pid FROM attempts ORDER BY pid"), output_of("sort -n pids"));
  EXPECT_EQ(sql("SELECT count(*) FROM epochs"), "6");
  EXPECT_EQ(sql("SELECT config FROM sweeps"), folder_.read("s.yaml"));

  EXPECT_THAT(sh("sweep run s.yaml").err, HasSubstr("nothing is left"));
  EXPECT_EQ(folder_.lines("started").size(), 3);
}

TEST_F(Running, ATrialSeesItsEnvironment) {
  write_sweep(
      "name: n\ncwd: trial\nthreads: 3\nenv: {MINE: '${x}-${trial}-${trial_seed}'}\nparameters: {x: a}",
      R"(echo "$SWEEP_NAME $SWEEP_TRIAL $SWEEP_ATTEMPT $SWEEP_PARAMS $SWEEP_TRIAL_DIR $(pwd -P) $OMP_NUM_THREADS $MINE $SWEEP_SEED")");
  output_of("sweep run s.yaml");
  const std::string seed = sql("SELECT trial_seed FROM trials");
  const std::string trial_folder = folder_ / "sweeps.db.d/n/0";
  EXPECT_EQ(output_of("sweep logs 0"),
            "n 0 1 {\"x\": \"a\"} " + trial_folder + " " + trial_folder + " 3 a-0-" + seed + " " + seed);
}

TEST_F(Running, MacrosGiveAFreePortAndAFileOfParameters) {
  folder_.write("t.py",
                "import socket, sys, os\nsocket.socket().bind(('127.0.0.1', int(sys.argv[1])))\n"
                "assert os.environ['PORT'] == sys.argv[1] != '0'\nprint(open(sys.argv[2]).read(), end='')");
  folder_.write(
      "s.yaml",
      "command: python3 t.py ${port} ${args_json_file}\nenv: {PORT: '${port}'}\nparameters: {x: 1}");
  output_of("sweep run s.yaml");
  EXPECT_EQ(output_of("sweep logs 0"), R"({"x": 1})");
}

TEST_F(Running, ValuesAreNeverInterpretedOrUsedInFolderNames) {
  std::string awkward = "$(touch pwned); '\" DROP TABLE x; \x1b[2J";
  while (awkward.size() < 300) awkward += "/../long";
  std::string parameters = "parameters:\n  x: [" + json_quote(awkward) + ", b]\n";
  for (int i = 0; i < 39; ++i) parameters += "  p" + std::to_string(i) + ": 1\n";
  write_sweep(parameters, "printf %s \"$x\" > \"$SWEEP_TRIAL_DIR/seen\"");
  EXPECT_THAT(sh("sweep run s.yaml; sweep show 0 >&2; sweep plan s.yaml >&2").err, Not(HasSubstr("\x1b")));
  EXPECT_EQ(folder_.read("sweeps.db.d/s/0/seen"), awkward);
  EXPECT_EQ(folder_.read("sweeps.db.d/s/1/seen"), "b");
  EXPECT_EQ(sql("SELECT params ->> 'x' FROM trials WHERE trial = 0"), awkward);
  EXPECT_FALSE(folder_.has("pwned"));
}

TEST_F(Running, ACommandLargerThanASocketsBufferArrivesWhole) {
  const std::string value(30'000, 'v');
  write_sweep("parameters: {x: 1, a: " + value + ", b: " + value + ", c: " + value + ", d: " + value + "}",
              "printf %s \"$5\" > last");
  output_of("sweep run s.yaml");
  EXPECT_EQ(folder_.read("last").size(), value.size() + 4);
}

TEST_F(Running, ACrashIsRecordedWithItsSignalAndTheSweepContinues) {
  write_sweep(
      "parameters: {x: [1, 2, 3, 4]}",
      "ulimit -c 0; case $x in 1) echo 'bad pointer' >&2; kill -SEGV $$;; 2) exit 9;; 3) kill -9 $$;; esac");
  const Result result = sh("sweep run s.yaml");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("killed by SIGSEGV\n    | bad pointer"));
  EXPECT_EQ(sql("SELECT state, reason, exit_code, signal FROM attempts"),
            "failed|signal||11\nfailed|exit_code|9|\nfailed|signal||9\ncompleted||0|");
}

TEST_F(Running, AProgramThatCannotStartFailsWithAHint) {
  folder_.write("t.sh", "#!/bin/sh\r\ntrue\r\n");
  folder_.write("s.yaml", "program: t.sh\nparameters: {}");
  EXPECT_THAT(sh("sweep run s.yaml").err, HasSubstr("Windows line ends"));
  EXPECT_EQ(sql("SELECT state, reason FROM trials"), "failed|spawn");
}

TEST_F(Running, NanNeverWinsAndJsonStaysValid) {
  write_sweep("metric: loss\nparameters: {x: [NaN, 0.5, -Infinity, 0.3]}", "report 1 $x");
  EXPECT_EQ(sh("sweep run s.yaml").status, 1);
  EXPECT_EQ(output_of("sweep top --format csv | cut -d, -f1,2"), "trial,objective\n3,0.3\n1,0.5");
  EXPECT_EQ(sql("SELECT reason, value, is_nan FROM trials JOIN metrics USING (trial) WHERE state = 'failed'"),
            "diverged||1\ndiverged|-Inf|0");
  for (const char* command : {"sweep show 0", "sweep show 2", "sweep export", "sweep export --epochs"})
    EXPECT_FALSE(json_of(command).is_null());
}

TEST_F(Running, AMisnamedMetricIsReportedAtOnceWithTheNamesSeen) {
  write_sweep("metric: val_loss\nparameters: {x: [1, 2]}", "report 1 1; [ $x = 1 ] || await never");
  const Job& run = start("sweep run s.yaml");
  EXPECT_TRUE(eventually([&] { return run.has_printed("never reported 'val_loss'; it reported loss"); }));
  EXPECT_EQ(sql("SELECT reason FROM trials WHERE trial = 0"), "no_metric");
}

TEST_F(Running, PythonsEpochsAreReadableWhileItRuns) {
  folder_.write("t.py",
                "import signal\nopen('started', 'w')\nprint('@sweep {\"loss\": 0.5}')\nsignal.pause()");
  folder_.write("s.yaml", "program: t.py\nparameters: {x: [1, 2]}");
  start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_sql("SELECT epoch, value FROM metrics", "1|0.5"));
  EXPECT_THAT(output_of("sweep status"), HasSubstr("running  trial 0, epoch 1  x=1"));
  EXPECT_EQ(output_of("sweep query 'SELECT state, loss FROM results' --format csv"),
            "state,loss\nrunning,0.5");
}

TEST_F(Running, AnAttemptKeepsItsCommandHostAndCommit) {
  write_sweep("parameters: {x: 1e-3}", "");
  output_of(
      "git init -q && git -c user.name=t -c user.email=t@example.org commit -q --allow-empty -m m && sweep "
      "run s.yaml");
  EXPECT_EQ(sql("SELECT command, host, git_commit, script_hash FROM attempts"),
            R"(["./trial.sh", "--x=1e-3"]|)" +
                output_of("echo \"$(uname -n)|$(git rev-parse HEAD)|$(sha256sum trial.sh | cut -c-64)\""));
}

TEST_F(Running, ResumeKeepsOverridesAndWorksFromAnyFolderAfterAMove) {
  write_sweep("parameters: {x: [1, 2]}", "pwd > where; [ $x != 6 ] || [ -e fixed ]");
  EXPECT_EQ(
      sh("mkdir a && mv s.yaml trial.sh a && cd a && sweep run s.yaml --set 'parameters.x=[5, 6]'").status,
      1);
  output_of("mv a b && touch b/fixed && rm b/where && sweep resume --retry-failed --db b/sweeps.db");
  EXPECT_THAT(folder_.lines("b/started"), ElementsAre("5", "6", "6"));
  EXPECT_THAT(folder_.lines("b/where"), ElementsAre(folder_ / "b"));
}

TEST_F(Running, BadInputWritesNothing) {
  for (const char* text : {"parameters: [", "program: echo\nparameters: {x: []}",
                           "program: gone\nparameters: {x: 1}", "program: echo\nparamters: {}"}) {
    folder_.write("s.yaml", text);
    const Result result = sh("sweep run s.yaml");
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, ::testing::MatchesRegex("s.yaml:[0-9]+:[0-9]+: error: [^\n]*\n"));
  }
  EXPECT_EQ(sh("sweep run gone.yaml").status, 2);
  EXPECT_EQ(sh("sweep status").status, 2);
  EXPECT_EQ(output_of("ls"), "s.yaml");
}

TEST_F(Running, AClosedPipeDoesNotEndTheRun) {
  write_sweep("parameters: {x: [1, 2, 3]}", "await closed");
  sh("sweep run s.yaml 2>&1 | { exec <&-; touch closed; }");
  EXPECT_EQ(sql("SELECT count(*) FROM trials WHERE state = 'completed'"), "3");
}

}  // namespace
}  // namespace sweep::test
