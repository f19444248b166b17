#include <gmock/gmock.h>
#include <sqlite3.h>

#include "orchestrator/app/claim.h"
#include "orchestrator/app/this_host.h"
#include "orchestrator/config/sweep_file.h"
#include "orchestrator/model/layout.h"
#include "orchestrator/store/entry_writer.h"
#include "orchestrator/store/migrations.h"
#include "orchestrator/store/sweep_reader.h"
#include "support/files.h"

namespace sweep::test {
namespace {

using ::testing::HasSubstr;

class Store : public ::testing::Test {
 protected:
  static std::vector<JournalEntry> whole_trial(std::int64_t number) {
    return {{number, 1, AttemptBegun{number, 0, {{"x", number}}, "now"}},
            {number, 1, Launch{.pid = 1}},
            {number, 1, EpochReport{.seconds = 1, .metrics = {{"loss", 0.5}}, .supersedes = true}},
            {number, 1, AttemptEnded{.verdict = {.objective = 0.5}}}};
  }

  // Instructions of SQLite's virtual machine, which unlike time do not depend on the load.
  std::int64_t cost_of_trial(std::int64_t number) {
    std::int64_t steps = 0;
    sqlite3_progress_handler(
        database_.handle(), 1,
        [](void* count) { return static_cast<int>(++*static_cast<std::int64_t*>(count) < 0); }, &steps);
    writer_.write(whole_trial(number), false);
    sqlite3_progress_handler(database_.handle(), 0, nullptr, nullptr);
    return steps;
  }

  TempFolder folder_;
  SweepSpec spec_ =
      load_sweep({folder_ / "s.yaml", "program: echo\nmetric: loss\nparameters: {x: {min: 0, max: 199999}}"},
                 Purpose::kRun)
          .spec;
  Database database_ = open_database(folder_ / "sweeps.db", Database::Access::kCreate);
  std::optional<Claim> claim_ = claim_sweep(database_, spec_, {});
  EntryWriter writer_{database_, claim_->sweep};
};

TEST_F(Store, TheNextTrialCostsWhatTheFirstDid) {
  cost_of_trial(0);
  const std::int64_t early = cost_of_trial(1);
  for (const std::string table : {"trial_record", "attempt_record", "epoch_record", "metric_record"}) {
    database_.execute_script(
        "CREATE TEMP TABLE copies AS WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i "
        "< 99999) "
        "SELECT i, t.* FROM n, " +
        table +
        " AS t WHERE trial = 0; UPDATE copies SET trial = i;"
        "ALTER TABLE copies DROP COLUMN i; INSERT INTO " +
        table + " SELECT * FROM copies; DROP TABLE copies");
  }
  ASSERT_EQ(database_.value("SELECT count(*) FROM metrics").integer(), 100'000);
  EXPECT_GT(early, 0);
  EXPECT_LE(cost_of_trial(100'000), early + early / 10);
}

TEST_F(Store, ARunThatWasTakenOverCannotWrite) {
  claim_.reset();
  const Claim successor = claim_sweep(database_, spec_, {});
  EXPECT_THAT(error_of([&] { writer_.write(whole_trial(0), false); }), HasSubstr("taken this sweep over"));
  EXPECT_EQ(database_.value("SELECT count(*) FROM trials").integer(), 0);
}

TEST_F(Store, AFailedTransactionLeavesNothingAndCanBeRepeated) {
  auto entries = whole_trial(0);
  entries.push_back(entries.front());
  EXPECT_THROW(writer_.write(entries, false), DatabaseError);
  writer_.write(whole_trial(0), false);
  EXPECT_EQ(database_.value("SELECT group_concat(name) FROM metrics").argument(), "loss");
}

TEST(SweepFolder, IsDistinctAndStaysInside) {
  EXPECT_EQ(sweep_folder("/p/s.db", "units"), "/p/s.db.d/units");
  EXPECT_NE(sweep_folder("/p/s.db", "a/b"), sweep_folder("/p/s.db", "a_b"));
  for (const char* name : {"..", ".", "../x", "/etc"})
    EXPECT_EQ(sweep_folder("/p/s.db", name).lexically_normal().parent_path(), "/p/s.db.d");
}

TEST(Fixtures, ThereIsOneForEverySchemaVersion) {
  for (int version = 1; version <= latest_schema_version(); ++version) {
    EXPECT_TRUE(fs::exists(SOURCE_FOLDER "/tests/store/fixtures/v" + std::to_string(version) + ".sql"))
        << version;
  }
}

}  // namespace
}  // namespace sweep::test
