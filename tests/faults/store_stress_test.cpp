#include <csignal>

#include "support/project.h"

namespace sweep::test {
namespace {

class StoreStress : public Project {
 protected:
  void expect_refused_and_unchanged(const std::string& file, const std::string& message) {
    write_sweep("parameters: {x: 9}", "");
    const std::string before = folder_.read(file);
    for (const std::string command : {"run s.yaml", "status"}) {
      const Result result = sh("sweep " + command + " --db " + file);
      EXPECT_EQ(result.status, 3);
      EXPECT_THAT(result.err, HasSubstr(message));
    }
    EXPECT_TRUE(folder_.read(file) == before);
    EXPECT_EQ(output_of("ls -d " + file + "*"), file);
  }

  void make_finished_database(const std::string& file) {
    write_sweep("metric: loss\nparameters: {x: [1, 2]}", "report 1 $x");
    output_of("sweep run s.yaml && cp sweeps.db " + file);
  }
};

TEST_F(StoreStress, ASecondRunIsRefusedWithTheFirstsPidButOtherSweepsShareTheFile) {
  write_sweep("parameters: {x: [1, 2]}", "[ $SWEEP_NAME = other ] || await go");
  Job& first = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_file("started"));
  for (const std::string command :
       {"run s.yaml", "resume --take-over", "delete --sweep s", "run s.yaml --db link.db"}) {
    const Result second = sh("ln -sf sweeps.db link.db; sweep " + command);
    EXPECT_EQ(second.status, 3);
    EXPECT_THAT(second.err, HasSubstr("pid " + std::to_string(first.pid())));
  }
  output_of("sweep run s.yaml --sweep other");
  folder_.write("go", "");
  EXPECT_EQ(first.wait().status, 0);
  EXPECT_EQ(sql("SELECT count(*) FROM attempts WHERE state = 'completed'"), "4");
}

TEST_F(StoreStress, ManySweepsCanCreateTheDatabaseTogether) {
  write_sweep("parameters: {x: {min: 1, max: 10}}", "report 1 $x");
  const Result result = sh("seq 6 | xargs -P6 -n1 sweep run s.yaml --sweep");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, Not(HasSubstr("-wal")));
  EXPECT_EQ(sql("SELECT count(*) FROM metrics"), "60");
}

// A trial that reports 100 epochs, each only after the one before has reached its log. The orchestrator
// therefore read each line between two times that the trial knows. From those, the trial writes the least and
// the greatest possible length of each later epoch to the file `bounds`.
constexpr const char* kTrialThatBoundsItsEpochs = R"(
import os, time
log, logged_bytes = os.environ["SWEEP_TRIAL_DIR"] + "/attempt-1.log", 0
sent, logged = [], []
for epoch in range(1, 101):
    time.sleep(0.002)
    sent.append(time.monotonic())
    logged_bytes += os.write(1, b'@sweep {"epoch": %d, "loss": 1}\n' % epoch)
    while os.path.getsize(log) < logged_bytes: time.sleep(0.0005)
    logged.append(time.monotonic())
with open("bounds", "a") as bounds:
    for i in range(1, 100):
        print(os.environ["SWEEP_TRIAL"], i + 1, sent[i] - logged[i - 1], logged[i] - sent[i - 1], sep="|", file=bounds)
)";

TEST_F(StoreStress, AWriteLockLosesNoTrialOrEpochAndDistortsNoTime) {
  folder_.write("epochs.py", kTrialThatBoundsItsEpochs);
  write_sweep("parameters: {x: [1, 2, 3]}", "await locked; python3 epochs.py && touch done-$x");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_file("started"));
  Job& lock_holder = start(
      "sqlite3 -bail -cmd '.timeout 60000' sweeps.db 'BEGIN IMMEDIATE' "
      "'.shell touch locked; until [ -e unlock ]; do sleep 0.02; done' COMMIT");
  ASSERT_TRUE(eventually([&] { return run.has_printed("write lock"); }));
  // Each try at the lock takes a second. An event loop that waited for those would never get through 300
  // epochs before this gives up.
  ASSERT_TRUE(wait_for_file("done-3"));
  EXPECT_EQ(sql("SELECT count(*) FROM epochs"), "0");
  folder_.write("unlock", "");
  EXPECT_EQ(lock_holder.wait().status, 0);
  EXPECT_EQ(run.wait().status, 0);
  EXPECT_EQ(sql("SELECT state, epochs FROM trials"), "completed|100\ncompleted|100\ncompleted|100");
  EXPECT_EQ(
      output_of("sqlite3 sweeps.db 'CREATE TEMP TABLE bounds (trial INT, epoch INT, low REAL, high REAL)' "
                "'.import bounds bounds' "
                "'SELECT count(*), sum(seconds NOT BETWEEN low AND high), count(seconds) > 200 FROM epochs "
                "JOIN bounds USING (trial, "
                "epoch)'"),
      "297|0|1");
}

TEST_F(StoreStress, AThirdCtrlCExitsWithoutWaitingForALockedDatabase) {
  write_sweep("parameters: {x: 1}", "await never");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_file("started"));
  start("sqlite3 -cmd '.timeout 60000' sweeps.db 'BEGIN IMMEDIATE' '.shell touch locked; sleep 1000'");
  ASSERT_TRUE(wait_for_file("locked"));
  for (const char* notice : {"Stopping", "Killing"}) {
    run.signal(SIGINT);
    ASSERT_TRUE(eventually([&] { return run.has_printed(notice); }));
  }
  run.signal(SIGINT);
  EXPECT_EQ(run.wait().status, 130);
  EXPECT_THAT(output_of("sweep status"), HasSubstr("1 interrupted"));
}

TEST_F(StoreStress, RemovingItsFilesDuringARunIsNoticed) {
  write_sweep("parameters: {x: [1, 2]}", "await go; report 1 1; await never");
  Job& run = start("sweep run s.yaml");
  ASSERT_TRUE(wait_for_file("started"));
  EXPECT_THAT(output_of("rm -r sweeps.db.d && sweep status"), HasSubstr("1 running"));
  EXPECT_EQ(sh("sweep resume").status, 3);
  output_of("rm sweeps.db sweeps.db-* && touch go");
  const Result result = run.wait();
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.err, HasSubstr("removed or renamed"));
  EXPECT_EQ(output_of("sqlite3 sweeps.db.rescued-1 'PRAGMA integrity_check; SELECT state FROM trials'"),
            "ok\ninterrupted");
}

TEST_F(StoreStress, ACommitReachesTheDiskWithoutWaitingForTheNext) {
  write_sweep("parameters: {x: 1}", "await go; report 1 1; await never");
  start(
      "env ASAN_OPTIONS=detect_leaks=0 strace -f -y -o calls -e trace=pwrite64,fsync,fdatasync sweep run "
      "s.yaml");
  ASSERT_TRUE(wait_for_file("started"));
  folder_.write("go", "");
  ASSERT_TRUE(wait_for_sql("SELECT count(*) FROM epochs", "1"));
  EXPECT_TRUE(eventually(
      [&] { return output_of("grep -e -wal calls | tail -1").find("sync(") != std::string::npos; }));
}

TEST_F(StoreStress, AFileThatIsNotADatabaseIsRefused) {
  folder_.write("notes.txt", std::string(5000, 'x'));
  expect_refused_and_unchanged("notes.txt", "is not a database");
}

TEST_F(StoreStress, AnotherProgramsDatabaseIsRefused) {
  output_of("sqlite3 optuna.db 'CREATE TABLE trials (id)'");
  expect_refused_and_unchanged("optuna.db", "another program's");
}

TEST_F(StoreStress, ANewerDatabaseIsRefused) {
  make_finished_database("newer.db");
  output_of("sqlite3 newer.db 'PRAGMA user_version = 999'");
  expect_refused_and_unchanged("newer.db", "newer cleansweep");
}

TEST_F(StoreStress, ATruncatedDatabaseIsRefused) {
  make_finished_database("cut.db");
  output_of("truncate -s 20000 cut.db");
  expect_refused_and_unchanged("cut.db", ".recover");
}

TEST_F(StoreStress, ThereIsNoWalOnNfsOrLustre) {
  make_finished_database("copy.db");
  for (const std::string magic : {"6969", "0BD00BD0"}) {
    EXPECT_EQ(sql("PRAGMA journal_mode = wal"), "wal");
    output_of(on_file_system(magic) + " sweep run s.yaml --sweep " + magic);
    EXPECT_EQ(sql("PRAGMA journal_mode; SELECT count(*) FROM epochs WHERE sweep = '" + magic + "'"),
              "delete\n2");
  }
}

TEST_F(StoreStress, OnlyOneHostWritesToANetworkFileSystem) {
  if (!has_user_namespaces()) GTEST_SKIP() << "another host name needs user namespaces";
  write_sweep("parameters: {x: 1}", "await never");
  start(on_host("elsewhere", on_file_system("6969") + " sweep run s.yaml"));
  ASSERT_TRUE(wait_for_file("started"));
  const Result second = sh(on_file_system("6969") + " sweep run s.yaml --sweep other");
  EXPECT_EQ(second.status, 3);
  EXPECT_THAT(second.err, HasSubstr("only one host may write"));
}

TEST_F(StoreStress, AnotherHostsSweepNeedsTakeOver) {
  if (!has_user_namespaces()) GTEST_SKIP() << "another host name needs user namespaces";
  write_sweep("parameters: {x: 1}", "[ $SWEEP_ATTEMPT = 2 ] || await never");
  Job& remote = start(on_host("elsewhere", "sweep run s.yaml"));
  ASSERT_TRUE(wait_for_file("started"));
  remote.signal(SIGKILL);
  remote.wait();
  EXPECT_THAT(output_of("sweep status"), HasSubstr("cannot check"));
  const Result refused = sh("sweep resume");
  EXPECT_EQ(refused.status, 3);
  EXPECT_THAT(refused.err, ::testing::AllOf(HasSubstr("on elsewhere"), HasSubstr("--take-over")));
  output_of("sweep resume --take-over");
  EXPECT_EQ(sql("SELECT host = 'elsewhere', state FROM attempts"), "1|interrupted\n0|completed");
}

}  // namespace
}  // namespace sweep::test
