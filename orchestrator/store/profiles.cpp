#include "orchestrator/store/profiles.h"

#include "orchestrator/model/timeline.h"

namespace sweep {

void insert_profile(Database& database, std::int64_t sweep_id, std::int64_t trial, const UsageReport& reading,
                    bool is_by_step) {
  if (reading.profile.empty()) return;
  database.execute("INSERT OR REPLACE INTO profile_record VALUES (?, ?, ?, ?, ?, ?, ?)",
                   {sweep_id, trial, is_by_step, reading.first_epoch, reading.last_epoch, reading.epochs,
                    reading.profile});
}

void delete_profiles(Database& database, std::int64_t sweep_id, const EpochRange& range) {
  database.execute(R"(DELETE FROM profile_record WHERE sweep_id = ?1 AND trial = ?2 AND is_by_step = ?3
                        AND last_epoch >= ?4 AND first_epoch <= ?5)",
                   {sweep_id, range.trial, range.is_by_step, range.first, range.last});
}

EpochsProfile load_profile(const SweepReader& reader, const EpochRange& range) {
  Database& database = reader.database();
  // The first reading that overlaps the range may begin before it.
  std::vector<std::int64_t> rows;
  database.each_row(R"(SELECT rowid FROM profile_record WHERE sweep_id = ?1 AND trial = ?2 AND is_by_step = ?3
                         AND first_epoch BETWEEN coalesce((SELECT max(first_epoch) FROM profile_record WHERE sweep_id = ?1
                           AND trial = ?2 AND is_by_step = ?3 AND first_epoch <= ?4), ?4) AND ?5
                       ORDER BY first_epoch)",
                    {reader.sweep().id, range.trial, range.is_by_step, range.first, range.last},
                    [&](const Row& row) { rows.push_back(row.integer(0)); });
  std::vector<UsageReport> readings;
  for (const std::int64_t id : spread_for_profile(rows)) {
    database.each_row(
        "SELECT first_epoch, last_epoch, epochs, profile FROM profile_record WHERE rowid = ?1", {id},
        [&](const Row& row) {
          readings.push_back({row.integer(0), row.integer(1), row.integer(2), 0, {}, row.text(3)});
        });
  }
  return profile_of_range(readings, range);
}

}  // namespace sweep
