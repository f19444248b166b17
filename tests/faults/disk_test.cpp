// Full disks, wrong permissions, and cleaning up.

#include <csignal>

#include "support/project.h"

namespace sweep::test {
namespace {

using ::testing::AllOf;

class Disk : public Project {
 protected:
  // Runs the sweeps `big`, of a few megabytes, and `s`, of one trial.
  void make_two_sweeps() {
    write_sweep(
        "metric: loss\nlog_limit: 4KiB\nparameters: {x: [1, 2, 3]}",
        R"(seq $([ $SWEEP_NAME = big ] && echo 8000 || echo 1) | sed 's/.*/@sweep {"epoch": &, "loss": 0.5}/')");
    output_of("sweep run s.yaml --sweep big && sweep run s.yaml --set parameters.x=1");
  }

  void fill_disk() { sh("cat /dev/zero >> disk/filler"); }
  std::int64_t database_bytes() { return std::stoll(output_of("stat -c %s " + database_)); }

  void expect_readable(const std::string& completed) {
    EXPECT_THAT(output_of("sweep status"), HasSubstr(completed + " completed"));
    for (const std::string command : {"top", "export", "show 0", "export --epochs"})
      EXPECT_THAT(output_of("sweep " + command), HasSubstr("loss")) << command;
    output_of(
        "sweep list && sweep doctor && sweep query 'SELECT * FROM metrics ORDER BY value, -epoch' && sweep "
        "backup --force copy.db");
  }

  // Leaves one completed trial, which only the write-ahead log holds.
  void kill_with_unmerged_log() {
    write_sweep("metric: loss\nparameters: {x: [1, 2]}", "await begin; [ $x = 1 ] || await go; report 1 $x");
    Job& run = start("sweep run s.yaml");
    ASSERT_TRUE(wait_for_file("started"));
    Job& reader = start("sqlite3 -cmd '.timeout 60000' " + database_ +
                        " 'BEGIN; SELECT count(*) FROM trials' '.shell touch begin; sleep 1000'");
    ASSERT_TRUE(eventually([&] { return folder_.lines("started").size() == 2; }));
    for (Job* job : {&run, &reader}) {
      job->signal(SIGKILL);
      job->wait();
    }
  }
};

// The parameter is what the third trial runs. Its function `fill` fills the disk.
class FullDisk : public Disk, public ::testing::WithParamInterface<const char*> {};

TEST_P(FullDisk, StopsTheSweepAndResumeLosesNothing) {
  if (!use_small_disk("8m")) GTEST_SKIP() << "a small disk needs user namespaces";
  // The disk fills only once the launch is stored, so that the next write is the one under test.
  const std::string fill = R"sh(fill() {
    until [ "$(sqlite3 -cmd '.timeout 60000' $SWEEP_DB 'SELECT count(pid) FROM attempts')" = 3 ]; do sleep 0.01; done
    cat /dev/zero > disk/filler 2> /dev/null
  }
  )sh";
  write_sweep("metric: loss\nparameters: {x: {min: 1, max: 100}}",
              fill + "if [ $x$SWEEP_ATTEMPT = 31 ]; then " + GetParam() + "; await never; fi; report 1 $x");
  const Result first = sh("sweep run s.yaml");
  EXPECT_EQ(first.status, 3);
  EXPECT_THAT(first.err, AllOf(::testing::ContainsRegex("is full|No space left"), HasSubstr("sweep resume")));
  EXPECT_THAT(output_of("cp disk/sweeps.db alone.db && sweep status --db alone.db"),
              HasSubstr("100: 2 completed, 1 interrupted, 97 pending"));
  output_of("rm disk/filler && sweep resume");
  EXPECT_EQ(sql("PRAGMA integrity_check; SELECT count(*), sum(objective), sum(attempts) FROM trials"),
            "ok\n100|5050.0|101");
}

// The first write to fail is, in order: the trial's own, the log's, the database's.
INSTANTIATE_TEST_SUITE_P(
    FirstWriter, FullDisk,
    ::testing::Values(
        "fill; exit 1", "fill; report 1 1",
        "echo room; until [ -s $SWEEP_TRIAL_DIR/attempt-1.log ]; do sleep 0.01; done; fill; report 1 1"));

TEST_F(Disk, WhenFullItCanBeReadAndDeleteFreesSpace) {
  if (!use_small_disk("12m")) GTEST_SKIP() << "a small disk needs user namespaces";
  make_two_sweeps();
  const std::int64_t before = database_bytes();
  fill_disk();
  expect_readable("1");
  EXPECT_THAT(sh("sweep run s.yaml").err, HasSubstr("the disk is full"));
  EXPECT_THAT(sh("sweep backup disk/copy.db").err, HasSubstr("the disk is full"));
  output_of("sweep delete --sweep big");
  EXPECT_LT(database_bytes(), before / 5);
  EXPECT_EQ(sql("PRAGMA integrity_check; SELECT sweep, count(*) FROM metrics"), "ok\ns|1");
  EXPECT_EQ(output_of("ls disk | xargs"), "filler sweeps.db sweeps.db.d");
}

TEST_F(Disk, WhenFullItsLogIsReadToo) {
  if (!use_small_disk("8m")) GTEST_SKIP() << "a small disk needs user namespaces";
  ASSERT_NO_FATAL_FAILURE(kill_with_unmerged_log());
  output_of("rm disk/sweeps.db-shm");
  fill_disk();
  expect_readable("1");
  output_of("rm disk/filler && touch go && sweep resume");
  EXPECT_THAT(folder_.lines("started"), ElementsAre("1", "2", "2"));
}

TEST_F(Disk, DeleteShrinksTheFileAlsoOfAnEarlierRelease) {
  for (const bool is_old : {false, true}) {
    output_of("rm -rf sweeps.db*");
    if (is_old) output_of("sqlite3 sweeps.db < " + old_database_dump(5));
    make_two_sweeps();
    const std::string others = "SELECT * FROM metrics WHERE sweep != 'big'";
    const std::string kept = sql(others);
    const std::int64_t before = database_bytes();
    output_of("sweep delete --sweep big");
    EXPECT_LT(database_bytes(), before / 5);
    EXPECT_EQ(sql("PRAGMA integrity_check; " + others), "ok\n" + kept);
  }
}

TEST_F(Disk, ADeleteThatWasKilledCanBeRepeated) {
  make_two_sweeps();
  const std::int64_t before = database_bytes();
  output_of("mkdir whole && cp -r sweeps.db* whole");
  for (const std::string call : {"unlink,unlinkat,rmdir:when=3", "pwrite64:when=20", "pwrite64:when=100"}) {
    output_of("rm -r sweeps.db* && cp -r whole/* .");
    ASSERT_EQ(sh("strace -o /dev/null -e inject=" + call + ":signal=KILL sweep delete --sweep big").status,
              128 + SIGKILL)
        << call;
    EXPECT_THAT(sql("SELECT count(*) FROM metrics WHERE sweep = 'big'"), ::testing::AnyOf("0", "24000"));
    output_of("sweep delete --sweep big");
    EXPECT_EQ(output_of("ls sweeps.db.d"), "s");
    EXPECT_LT(database_bytes(), before / 5);
  }
  EXPECT_EQ(sh("sweep delete --sweep big").status, 2);
}

TEST_F(Disk, DeleteRemovesReadOnlyFoldersAndFollowsNoLink) {
  drop_privileges();
  folder_.write("outside/data", "kept");
  write_sweep("parameters: {x: 1}",
              "cd $SWEEP_TRIAL_DIR; mkdir -p a/b; touch a/b/c; ln -s $SWEEP_WORKDIR/outside a/link; chmod 0 "
              "a/b; chmod a-w a .");
  output_of("chmod 555 outside && sweep run s.yaml && sweep delete --sweep s");
  EXPECT_EQ(output_of("ls sweeps.db.d; stat -c %a outside; cat outside/data; chmod u+w outside"),
            "555\nkept");
}

TEST_F(Disk, DeleteKeepsWhatALinkedFolderOrAnotherDatabaseOwns) {
  write_sweep("parameters: {x: 1}", "");
  output_of(
      "mkdir sweeps.db.d scratch && touch scratch/data && ln -s ../scratch sweeps.db.d/s && sweep run s.yaml "
      "--sweep old");
  output_of("mv sweeps.db kept.db && sweep run s.yaml && sweep delete --sweep s");
  EXPECT_EQ(sh("sweep delete --sweep old").status, 2);
  EXPECT_EQ(output_of("ls -d scratch/data sweeps.db.d/*/0 | xargs"), "scratch/data sweeps.db.d/old/0");
}

TEST_F(Disk, AWriteProtectedFileIsReadAndRunsAgainOnceItIsWritable) {
  drop_privileges();
  write_sweep("metric: loss\nparameters: {x: [1, 2]}", "report 1 $x");
  output_of("sweep run s.yaml && chmod 444 sweeps.db");
  for (const std::string command : {"resume", "run s.yaml", "delete --sweep s"}) {
    const Result refused = sh("sweep " + command);
    EXPECT_EQ(refused.status, 3);
    EXPECT_THAT(refused.err, HasSubstr("must be writable"));
  }
  expect_readable("2");
  EXPECT_EQ(output_of("ls -d sweeps.db* sweeps.db.d/s/0 | xargs"), "sweeps.db sweeps.db.d sweeps.db.d/s/0");
  // Another client leaves read-only side files.
  output_of("sqlite3 sweeps.db 'SELECT * FROM trials' && [ ! -w sweeps.db-shm ]");
  output_of("chmod 644 sweeps.db && sweep run s.yaml --set 'parameters.x=[1, 2, 3]'");
}

TEST_F(Disk, AReadOnlyFolderCanBeReadWithItsLogButNotRun) {
  drop_privileges();
  ASSERT_NO_FATAL_FAILURE(kill_with_unmerged_log());
  output_of("mkdir copy && cp sweeps.db sweeps.db-wal copy && chmod a-w copy");
  variables_["SWEEP_DB"] = "copy/sweeps.db";
  expect_readable("1");
  for (const std::string database : {"sweeps.db", "new.db"}) {
    const Result result = sh("sweep run s.yaml --db copy/" + database);
    EXPECT_EQ(result.status, 3);
    EXPECT_THAT(result.err, HasSubstr("must be writable"));
  }
  output_of("chmod u+w copy");
}

TEST_F(Disk, AnEarlierReleasesFileIsReadEvenIfItCannotBeMigrated) {
  drop_privileges();
  for (const std::string journal : {"wal", "delete"}) {
    output_of("rm -f *.db; sqlite3 sweeps.db < " + old_database_dump(1) +
              "; sqlite3 sweeps.db 'PRAGMA journal_mode = " + journal +
              "'; cp sweeps.db writable.db; chmod 444 sweeps.db");
    const std::string before = folder_.read("sweeps.db");
    EXPECT_EQ(output_of("sweep export --epochs"), output_of("sweep export --epochs --db writable.db"));
    EXPECT_TRUE(folder_.read("sweeps.db") == before);
  }
}

}  // namespace
}  // namespace sweep::test
