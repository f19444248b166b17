#include "orchestrator/store/deletion.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <array>

namespace sweep {
namespace {

struct SweepTable {
  const char* name;
  const char* key;
};

// `run_record` is last, because its rows show that a deletion is unfinished.
constexpr std::array<SweepTable, 15> kSweepTables = {{
    {"metric_record", "sweep_id, trial, epoch, name_id"},
    {"step_record", "sweep_id, trial, name_id, step"},
    {"window_record", "sweep_id, trial, first_epoch"},
    {"epoch_record", "sweep_id, trial, epoch"},
    {"usage_record", "sweep_id, trial, first_epoch"},
    {"fold_record", "sweep_id, trial, first_epoch"},
    {"warning_record", "sweep_id, trial, text"},
    {"attempt_record", "sweep_id, trial, attempt"},
    {"trial_record", "sweep_id, trial"},
    {"profile_record", "rowid"},
    {"added_point", "rowid"},
    {"code_record", "rowid"},
    {"metric_name", "rowid"},
    {"parameter_name", "rowid"},
    {"run_record", "rowid"},
}};

// Repeats `step` until it returns false. It gets the amount of work to do, which is lowered while the disk is
// too full for it.
void run_in_steps(Database& database, std::int64_t max_amount,
                  const std::function<bool(std::int64_t)>& step) {
  constexpr Seconds kReaderTimeout = 0.05;
  std::int64_t amount = max_amount;
  for (bool has_more = true; has_more;) {
    try {
      bool found_more = false;
      database.transaction([&] { found_more = step(amount); });
      has_more = found_more;
      amount = std::min(2 * amount, max_amount);
    } catch (const DatabaseError& error) {
      if (!error.is_out_of_space() || amount == 1) throw;
      amount = std::max<std::int64_t>(amount / 8, 1);
    }
    database.checkpoint(kReaderTimeout, true);
  }
}

void delete_rows_of(Database& database, const Value& sweep_id) {
  constexpr std::int64_t kMaxRowsPerStep = 100'000;
  for (const auto& [table, key] : kSweepTables) {
    const std::string sql = fmt::format(
        "DELETE FROM {0} WHERE ({1}) IN (SELECT {1} FROM {0} WHERE sweep_id = ?1 LIMIT ?2)", table, key);
    run_in_steps(database, kMaxRowsPerStep, [&](std::int64_t rows) {
      database.execute(sql, {sweep_id, rows});
      return sqlite3_changes(database.handle()) == rows;
    });
  }
}

}  // namespace

void delete_sweep_rows(Database& database, const std::string& name) {
  // Some systems' SQLite overwrites freed pages by default, which takes as much log as the data itself.
  database.execute("PRAGMA secure_delete = FAST");
  database.execute("PRAGMA temp_store = MEMORY");
  database.transaction([&] { database.execute("DELETE FROM sweep_record WHERE name = ?1", {name}); });
  std::vector<Value> deleted;
  database.each_row(
      "SELECT DISTINCT sweep_id FROM run_record WHERE sweep_id NOT IN (SELECT id FROM sweep_record)", {},
      [&](const Row& row) { deleted.push_back(row.value(0)); });
  for (const Value& sweep_id : deleted) delete_rows_of(database, sweep_id);
}

void delete_all_trials(Database& database) {
  database.transaction([&] {
    for (const SweepTable& table : kSweepTables) database.execute(fmt::format("DELETE FROM {}", table.name));
  });
}

void shrink_database(Database& database) {
  constexpr std::int64_t kMaxPagesPerStep = 2000;
  const auto has_free_pages = [&] { return database.value("PRAGMA freelist_count").real() > 0; };
  if (!has_free_pages()) return;
  if (database.value("PRAGMA auto_vacuum").real() == 0)
    return database.execute_script("PRAGMA temp_store = FILE; PRAGMA auto_vacuum = INCREMENTAL; VACUUM");
  run_in_steps(database, kMaxPagesPerStep, [&](std::int64_t pages) {
    database.execute_script(fmt::format("PRAGMA incremental_vacuum({})", pages));
    return has_free_pages();
  });
}

}  // namespace sweep
