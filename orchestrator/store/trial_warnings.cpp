#include "orchestrator/store/trial_warnings.h"

namespace sweep {

void replace_warnings(Database& database, std::int64_t sweep_id, std::int64_t trial, WarningSubject subject,
                      const std::vector<std::string>& warnings) {
  database.execute("DELETE FROM warning_record WHERE sweep_id = ?1 AND trial = ?2 AND subject = ?3",
                   {sweep_id, trial, static_cast<int>(subject)});
  for (const std::string& text : warnings)
    database.execute("INSERT OR IGNORE INTO warning_record VALUES (?, ?, ?, ?)",
                     {sweep_id, trial, text, static_cast<int>(subject)});
}

void remove_warnings(Database& database, std::int64_t sweep_id, WarningSubject subject) {
  database.execute("DELETE FROM warning_record WHERE sweep_id = ?1 AND subject = ?2",
                   {sweep_id, static_cast<int>(subject)});
}

std::map<std::string, std::vector<std::int64_t>> trials_by_warning(const SweepReader& reader) {
  std::map<std::string, std::vector<std::int64_t>> trials;
  reader.database().each_row(
      R"(SELECT text, trial FROM warning_record CROSS JOIN trial_record USING (sweep_id, trial)
                                WHERE sweep_id = ?1 AND position IS NOT NULL ORDER BY trial)",
      {reader.sweep().id}, [&](const Row& row) { trials[row.text(0)].push_back(row.integer(1)); });
  return trials;
}

}  // namespace sweep
