#include <csignal>

#include "orchestrator/base/quote.h"
#include "support/project.h"

namespace sweep::test {
namespace {

using CommandLine = Project;

TEST_F(CommandLine, PlanShowsCommandsAndWritesNothing) {
  folder_.write("s.yaml", "program: gone.py\nparameters: {a: {min: 1, max: 30}, b: ['x y', true]}");
  EXPECT_EQ(
      json_of("sweep plan s.yaml --limit 2").json(),
      R"({"name": "s", "trials": 60, "commands": [["python3", "gone.py", "--a=1", "--b=x y"], ["python3", "gone.py", "--a=1", "--b=True"]]})");
  EXPECT_EQ(output_of("sweep plan s.yaml | grep -c '^python3'"), "20");
  EXPECT_THAT(sh("sweep plan s.yaml").err, StartsWith("s.yaml:1:10: warning: cannot find the script"));
  EXPECT_EQ(output_of("ls"), "s.yaml");
}

TEST_F(CommandLine, EveryCommandHasHelpWithAnExample) {
  output_of("sweep --help | sed -n '/^Commands:/,/^$/s/^  \\([a-z]\\+\\) .*/\\1/p' > commands");
  ASSERT_GE(folder_.lines("commands").size(), 16);
  for (const std::string& command : folder_.lines("commands")) {
    EXPECT_THAT(output_of("sweep " + command + " --help"), HasSubstr("Examples:\n  sweep " + command));
  }
}

TEST_F(CommandLine, AUsageErrorGetsAHintAndStatusTwo) {
  for (const auto& [arguments, hint] : std::vector<std::pair<std::string, std::string>>{
           {"staus", "did you mean 'status'"},
           {"top --wehre x", "did you mean '--where'"},
           {"show", "TRIAL is required"},
           {"show one", "whole number"},
           {"list --format xml", "table, json, csv, markdown or latex"},
           {"delete", "--sweep NAME"},
           {"", "Commands:"}}) {
    const Result result = sh("sweep " + arguments);
    EXPECT_EQ(result.status, 2) << arguments;
    EXPECT_THAT(result.err, HasSubstr(hint));
  }
}

class FinishedSweep : public Project {
 protected:
  FinishedSweep() {
    write_sweep(
        "metric: {name: acc, goal: maximize}\nparameters: {x: {min: 0.1, max: 0.3, step: 0.1}, epochs: 7, "
        "loss: [[1, 2]], LR: a, lr: 1e-3}",
        R"(echo "$@ $SWEEP_SEED"; touch "$SWEEP_TRIAL_DIR/run-$$"; report 1 5; echo "@sweep {epoch: 2, acc: $x, loss: 1$x, seconds: 4}")");
    output_of("sweep run s.yaml");
  }

  // The rows as CSV, without the header.
  std::string query(const std::string& sql) {
    return output_of("sweep query --format csv " + shell_word(sql) + " | tail -n +2");
  }
  // The numbers of the trials that `sweep top` lists, in order.
  std::string top(const std::string& options) {
    return output_of("sweep top --format csv " + options + " | tail -n +2 | cut -d, -f1 | xargs");
  }
};

TEST_F(FinishedSweep, StatusAndListCountTrials) {
  const Value status = json_of("sweep status");
  EXPECT_EQ(field(status.fields(), "total").json(), "3");
  EXPECT_EQ(
      field(status.fields(), "counts").json(),
      R"({"pending": 0, "queued": 0, "running": 0, "completed": 3, "pruned": 0, "failed": 0, "interrupted": 0})");
  output_of("sweep run s.yaml --sweep other --set run_cap=1");
  EXPECT_EQ(output_of("sweep list --format csv | cut -d, -f1-3"),
            "name,state,total\ns,finished,3\nother,finished,1");
  EXPECT_THAT(output_of("sweep status"), HasSubstr("other"));
  EXPECT_THAT(output_of("mv sweeps.db x.db && SWEEP_DB=x.db sweep status --sweep s"),
              HasSubstr("3 completed"));
  EXPECT_THAT(sh("sweep status --db x.db --sweep othre").err, HasSubstr("did you mean 'other'"));
}

TEST_F(FinishedSweep, TopRanksAndFilters) {
  EXPECT_EQ(top(""), "2 1 0");
  EXPECT_EQ(top("-n 1"), "2");
  EXPECT_EQ(top("--by loss"), "0 1 2");
  EXPECT_EQ(top("--by loss --goal maximize"), "2 1 0");
  EXPECT_EQ(top("--where 'x = 0.3'"), "2");
  EXPECT_EQ(top("--where 'x > 9 -- none'"), "");
  const Fields best = json_of("sweep top").items().at(0).fields();
  EXPECT_EQ(field(best, "objective").json(), "0.3");
  EXPECT_EQ(field(best, "params").json(),
            R"({"x": 0.3, "epochs": 7, "loss": [1, 2], "LR": "a", "lr": 0.001})");
  EXPECT_THAT(sh("sweep top --by los").err, HasSubstr("did you mean 'loss'"));
}

TEST_F(FinishedSweep, ABareNameIsTheFixedColumnThenTheParameterThenTheMetric) {
  EXPECT_EQ(
      query(
          R"(SELECT epochs, "params.epochs", loss, "metrics.loss", acc, "params.LR", "params.lr:2" FROM results WHERE trial = 0)"),
      "2,7,\"[1, 2]\",10.1,0.1,a,0.001");
  EXPECT_EQ(query("SELECT x, count(*) FROM epochs JOIN results USING (trial) GROUP BY x"),
            "0.1,2\n0.2,2\n0.3,2");
  EXPECT_EQ(query("SELECT x FROM results WHERE trial = '1'"), "0.2");
  EXPECT_EQ(json_of("sweep query 'SELECT 2 AS z, NULL AS a'").json(), R"([{"z": 2, "a": null}])");
}

TEST_F(FinishedSweep, SqlThatIsInvalidOrWritesIsRefused) {
  const std::string before = sql(".dump");
  for (const auto& [statement, hint] : std::vector<std::pair<std::string, std::string>>{
           {"SELEC 1", "syntax error"},
           {"SELECT \"params.y\" FROM results", "did you mean 'params.x'"},
           {"SELECT params.x FROM results", "as \"params.x\""},
           {"SELECT * FROM models", "there are results"},
           {"SELECT json('{') FROM results", "malformed JSON"},
           {"SELECT 1; SELECT 2", "one SQL statement"},
           {"DELETE FROM trial_record", "only read"},
           {"DROP VIEW trials", "only read"},
           {"ROLLBACK", "only read"},
           {"ATTACH 'made.db' AS other", "only read"},
           {"VACUUM INTO 'made.db'", "only read"},
           {"PRAGMA user_version = 9", "only read"}}) {
    const Result result = sh("sweep query " + shell_word(statement));
    EXPECT_EQ(result.status, 2) << statement;
    EXPECT_THAT(result.err, HasSubstr(hint));
    EXPECT_EQ(result.out, "");
  }
  EXPECT_EQ(sql(".dump"), before);
  EXPECT_FALSE(folder_.has("made.db"));
}

TEST_F(FinishedSweep, ExportGivesTrialsOrEpochs) {
  EXPECT_EQ(output_of("sweep export | head -1"),
            "trial,state,reason,objective,epochs,seconds,attempts,current,trial_seed,params.x,params.epochs,"
            "params.loss,params.LR,params.lr:2,"
            "metrics.loss,metrics.acc");
  EXPECT_EQ(output_of("sweep export --epochs | sed -n '1p;7p'"),
            "trial,epoch,seconds,metrics.loss,metrics.acc\n2,2,4.0,10.3,0.3");
  EXPECT_EQ(sh("sweep export > /dev/full").status, 3);
}

TEST_F(FinishedSweep, ShowGivesOneTrial) {
  EXPECT_THAT(output_of("sweep show 1"),
              ::testing::AllOf(StartsWith("Trial 1 of s: completed"),
                               HasSubstr("./trial.sh --x=0.2 --epochs=7 '--loss=[1, 2]'")));
  EXPECT_EQ(field(json_of("sweep show 1").fields(), "history").items().at(1).json(),
            R"({"epoch": 2, "seconds": 4.0, "metrics": {"loss": 10.2, "acc": 0.2}})");
  EXPECT_THAT(sh("sweep show 3").err, HasSubstr("0 to 2"));
}

TEST_F(FinishedSweep, RerunRepeatsTheTrialAndStoresNothing) {
  const std::string before = sql(".dump") + output_of("find sweeps.db.d");
  EXPECT_EQ(output_of("sweep rerun 1"), output_of("sweep logs 1"));
  EXPECT_EQ(output_of("sweep rerun 1 --dir kept > /dev/null && ls kept | wc -l"), "1");
  EXPECT_EQ(sql(".dump") + output_of("find sweeps.db.d"), before);
  folder_.write("trial.sh", "#!/bin/sh\nsetsid sleep 1000 & exit 4");
  EXPECT_EQ(sh("sweep rerun 1").status, 1);
  EXPECT_THAT(survivors(), ElementsAre());
}

TEST_F(FinishedSweep, DeleteRemovesAllOfOneSweep) {
  output_of("sweep run s.yaml --sweep kept && sweep delete --sweep s");
  EXPECT_EQ(output_of("ls sweeps.db.d"), "kept");
  EXPECT_EQ(sql("SELECT (SELECT count(*) FROM metric_record), count(*), min(sweep) FROM metrics"),
            "9|9|kept");
  output_of("sweep delete --sweep kept");
  EXPECT_EQ(output_of("sqlite3 sweeps.db .dump | grep -o '^INSERT INTO [a-z_]*' | sort -u"),
            "INSERT INTO log_stamp\nINSERT INTO source_name\nINSERT INTO sqlite_sequence");
}

using Logs = Project;

TEST_F(Logs, AreFollowedUntilTheAttemptEnds) {
  write_sweep("parameters: {x: 1}", "echo first; await go; echo second >&2");
  start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_file("started"));
  Job& follower = start("sweep logs 0 -f");
  ASSERT_TRUE(eventually([&] { return follower.out() == "first\n"; }));
  folder_.write("go", "");
  EXPECT_EQ(follower.wait().out, "first\nsecond\n");
}

}  // namespace
}  // namespace sweep::test
