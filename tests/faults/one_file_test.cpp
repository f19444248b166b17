// People copy, move and mail the database without its write-ahead log.

#include <csignal>

#include "support/project.h"

namespace sweep::test {
namespace {

using ::testing::AllOf;

class OneFile : public Project {
 protected:
  // Ten trials finish, and the eleventh waits for the file `go`.
  Job& start_and_finish_ten() {
    write_sweep("metric: loss\nparameters: {x: {min: 1, max: 12}}", "[ $x -le 10 ] || await go; report 1 $x");
    Job& run = start("sweep run s.yaml");
    EXPECT_TRUE(eventually([&] { return folder_.lines("started").size() == 11; }));
    return run;
  }

  std::string summary_of(const std::string& file) {
    return sh("sqlite3 " + file +
              " \"PRAGMA integrity_check; SELECT count(*) FROM trials WHERE state = 'completed'\"")
        .out;
  }

  std::string summary_of_a_copy() {
    output_of("rm -f copy.db* && cp sweeps.db copy.db");
    return summary_of("copy.db");
  }

  // Another program runs the SQL, and keeps its connection until the file `leave` exists.
  Job& keep_open(const std::string& query) {
    Job& client = start("sqlite3 -bail -cmd '.timeout 60000' sweeps.db '" + query +
                        "' '.shell touch opened; until [ -e leave ]; do sleep 0.02; done'");
    EXPECT_TRUE(wait_for_file("opened"));
    return client;
  }
};

TEST_F(OneFile, AMovedFileHoldsAllThatWasDone) {
  Job& run = start_and_finish_ten();
  output_of("mv sweeps.db moved.db");
  const Result result = run.wait();
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.err, HasSubstr("It is now " + (folder_ / "moved.db").string()));
  output_of("touch go && sweep run s.yaml --sweep another");
  EXPECT_EQ(summary_of("moved.db"), "ok\n10\n");

  output_of("mv sweeps.db.d moved.db.d && sweep resume --db moved.db");
  EXPECT_EQ(summary_of("moved.db"), "ok\n12\n");
  EXPECT_EQ(folder_.lines("started").size(), 11 + 12 + 2);
}

TEST_F(OneFile, AFileThatIsReplacedDuringARunIsRescuedAndTheNewOneIsUntouched) {
  Job& run = start_and_finish_ten();
  output_of(
      "sqlite3 other.db 'PRAGMA journal_mode = wal; CREATE TABLE t AS SELECT 7' && mv other.db sweeps.db");
  EXPECT_THAT(run.wait().err, HasSubstr("saved in"));
  EXPECT_EQ(summary_of("sweeps.db.rescued-1"), "ok\n10\n");
  EXPECT_EQ(sql("SELECT * FROM t"), "7");
}

TEST_F(OneFile, ACopyCatchesUpDuringARunAndSurvivesAKill) {
  Job& run = start_and_finish_ten();
  ASSERT_TRUE(eventually([&] { return summary_of_a_copy() == "ok\n10\n"; }));
  // An empty log cannot spoil an older copy that is put back in the file's place.
  ASSERT_TRUE(eventually([&] { return folder_.read("sweeps.db-wal").empty(); }));
  run.signal(SIGKILL);
  run.wait();
  EXPECT_EQ(summary_of_a_copy(), "ok\n10\n");
}

TEST_F(OneFile, ItIsCompleteAtTheEndThoughAnotherProgramHasItOpen) {
  Job& run = start_and_finish_ten();
  keep_open("SELECT count(*) FROM trials");
  folder_.write("go", "");
  EXPECT_EQ(run.wait().status, 0);
  EXPECT_EQ(summary_of_a_copy(), "ok\n12\n");
}

// SQLite's own checkpoint would copy the pages that the reader's snapshot and later commits do not share.
TEST_F(OneFile, AReaderDelaysItWithAWarningButNeverLeavesItHalfMerged) {
  write_sweep("metric: loss\nparameters: {x: {min: 1, max: 70}}",
              "case $x in 1) await one;; 30) await two;; 60) await three;; esac; for e in $(seq 9); do "
              "report $e $x; done");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_file("started"));
  // This reader keeps the first 29 trials in the log, until the next one has its snapshot.
  Job& first = start(
      "sqlite3 -cmd '.timeout 60000' sweeps.db 'BEGIN; SELECT count(*) FROM trials' "
      "'.shell touch one; until [ -e opened ]; do sleep 0.02; done; touch two; until [ -e next ]; do sleep "
      "0.02; done'");
  ASSERT_TRUE(wait_for_sql("SELECT count(pid) FROM attempts", "30"));
  keep_open("BEGIN; SELECT count(*) FROM trials");
  ASSERT_TRUE(wait_for_sql("SELECT count(pid) FROM attempts", "60"));
  output_of("cp sweeps.db before.db && touch next");
  first.wait();
  ASSERT_TRUE(eventually([&] { return run.has_printed("keeps a read of the database open"); }));
  EXPECT_TRUE(folder_.read("sweeps.db") == folder_.read("before.db"));

  folder_.write("leave", "");
  EXPECT_TRUE(eventually([&] { return summary_of_a_copy() == "ok\n59\n"; }));
}

TEST_F(OneFile, ASignalAfterTheLastTrialDoesNotPreventTheMerge) {
  Job& run = start_and_finish_ten();
  keep_open("BEGIN; SELECT count(*) FROM trials");  // makes the merge wait
  folder_.write("go", "");
  ASSERT_TRUE(wait_for_sql("SELECT count(ended_at) FROM run_record", "1"));
  ASSERT_TRUE(eventually([&] {
    run.signal(SIGTERM);
    return run.has_exited();
  }));
  EXPECT_THAT(run.wait().err, HasSubstr("the latest results are still in"));
}

TEST_F(OneFile, ALogWhoseDatabaseWasMovedIsKept) {
  write_sweep("metric: loss\nparameters: {x: [1, 2, 3]}", "[ $x != 3 ] || await go; report 1 $x");
  output_of("sweep run s.yaml --sweep first --set parameters.x=1");
  Job& reader = keep_open("BEGIN; SELECT count(*) FROM trials");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_sql("SELECT count(*) FROM trials", "4"));
  for (Job* job : {&run, &reader}) {
    job->signal(SIGKILL);
    job->wait();
  }
  output_of("mv sweeps.db moved.db && touch go");
  EXPECT_EQ(sh("touch sweeps.db; sweep status").status, 2);
  EXPECT_THAT(sh("sweep run s.yaml").err, HasSubstr("mv sweeps.db-wal.old-1 MOVED-wal"));
  output_of("mv sweeps.db-wal.old-1 moved.db-wal");
  EXPECT_EQ(summary_of("moved.db"), "ok\n3\n");
}

// The second `rsync` of a folder replaces the file, and leaves the log from the first.
TEST_F(OneFile, ALogFromAnEarlierMomentIsNotApplied) {
  write_sweep("metric: loss\nparameters: {x: [1, 2, 3]}", "await go$x; report 1 $x");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_file("started"));
  Job& reader = keep_open("BEGIN; SELECT count(*) FROM trials");
  folder_.write("go1", "");
  ASSERT_TRUE(wait_for_sql("SELECT count(pid) FROM attempts", "2"));
  output_of("mkdir copy && cp sweeps.db sweeps.db-* copy && touch go2 go3 leave");
  reader.wait();
  EXPECT_EQ(run.wait().status, 0);
  const Result result = sh("cp sweeps.db copy && sweep status --db copy/sweeps.db");
  EXPECT_THAT(result.out, HasSubstr("3 completed"));
  EXPECT_THAT(result.err, HasSubstr("kept as copy/sweeps.db-wal.old-1"));
}

TEST_F(OneFile, ALogFromALaterMomentIsNotAppliedToARestoredBackup) {
  Job& first = start_and_finish_ten();
  output_of("sweep backup ten.db && touch go");
  first.wait();
  output_of("rm go started");
  Job& reader = keep_open("BEGIN; SELECT count(*) FROM trials");
  Job& third = start("sweep run s.yaml --sweep third");
  ASSERT_TRUE(eventually([&] { return folder_.lines("started").size() == 11; }));
  for (Job* job : {&third, &reader}) {
    job->signal(SIGKILL);
    job->wait();
  }
  EXPECT_THAT(sh("cp ten.db sweeps.db && sweep list").err, HasSubstr("left by another copy"));
  EXPECT_EQ(summary_of("sweeps.db"), "ok\n10\n");
}

TEST_F(OneFile, ARestoredSweepLoadsNoCheckpointOfAnotherPoint) {
  write_sweep(
      "metric: loss\nparameters: {x: [1, 2]}",
      "c=$SWEEP_TRIAL_DIR/saved; [ -e $c ] || echo $x > $c; [ $x != 2 ] || await go; report 1 $(cat $c)");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(eventually([&] { return folder_.lines("started").size() == 2; }));
  run.signal(SIGTERM);
  run.wait();
  output_of("touch go && mv sweeps.db first.db && sweep run s.yaml --set 'parameters.x=[70, 80]'");
  EXPECT_THAT(sh("mv first.db sweeps.db && sweep resume").err, HasSubstr("were renamed"));
  EXPECT_EQ(sql("SELECT objective FROM trials"), "1.0\n2.0");
}

TEST_F(OneFile, MovingTheWholeProjectFailsNoTrial) {
  folder_.write("a/s.yaml", "program: t.sh\njobs: 2\nparameters: {x: [1, 2, 3, 4]}");
  folder_.write(
      "a/t.sh",
      "#!/bin/sh\ntouch ../started; until [ -e go ]; do sleep 0.01; done; touch $SWEEP_TRIAL_DIR/saved");
  Job& run = start("env -C a sweep run s.yaml");
  ASSERT_TRUE(wait_for_file("started"));
  output_of("mv a b && touch b/go");
  EXPECT_THAT(run.wait().err, HasSubstr("\n  sweep resume --db " + (folder_ / "b/sweeps.db").string()));
  output_of("sweep resume --db b/sweeps.db");
  EXPECT_EQ(summary_of("b/sweeps.db"), "ok\n4\n");
}

TEST_F(OneFile, ABackupInMidRunIsWholeAndStandsAlone) {
  Job& run = start_and_finish_ten();
  output_of("chmod 600 sweeps.db && sweep backup 'my copy.db'");
  EXPECT_EQ(output_of("stat -c '%a %n' my*"), "600 my copy.db");
  EXPECT_EQ(summary_of("'my copy.db'"), "ok\n10\n");
  EXPECT_THAT(output_of("sweep status --db 'my copy.db'"), HasSubstr("10 completed, 1 interrupted"));
  folder_.write("go", "");
  EXPECT_EQ(run.wait().status, 0);

  output_of("cp 'my copy.db' restored.db && sweep resume --db restored.db && sweep backup 'my copy.db'");
  EXPECT_EQ(summary_of("restored.db") + summary_of("'my copy.db'"), "ok\n12\nok\n12\n");
}

TEST_F(OneFile, ABackupReplacesNothingThatItWouldLose) {
  write_sweep("parameters: {x: 1}", "");
  output_of("sweep run s.yaml && sweep run s.yaml --db other.db && ln -s sweeps.db link.db");
  for (const std::string file :
       {"other.db", "s.yaml", "sweeps.db", "link.db --force", "sweeps.db-wal --force", "."})
    EXPECT_EQ(sh("sweep backup " + file).status, 2) << file;
  EXPECT_THAT(sh("sweep backup no/such.db").err, AllOf(HasSubstr("cannot write"), HasSubstr("No such file")));
  output_of("sweep backup other.db --force");
  EXPECT_EQ(output_of("sqlite3 other.db 'SELECT created_at FROM sweeps'"),
            sql("SELECT created_at FROM sweeps"));
}

TEST_F(OneFile, ABackupDoesNotMigrateEitherFile) {
  output_of("sqlite3 sweeps.db < " + old_database_dump(1) + "; sweep backup old.db");
  EXPECT_EQ(output_of("for f in sweeps old; do sqlite3 $f.db 'PRAGMA user_version'; done"), "1\n1");
}

}  // namespace
}  // namespace sweep::test
