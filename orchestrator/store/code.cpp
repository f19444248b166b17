#include "orchestrator/store/code.h"

#include <set>

#include "orchestrator/model/json.h"

namespace sweep {

Value CodeIds::id_of(const Fields& hashes) {
  if (hashes.empty()) return {};
  std::string text = Value(hashes).json();
  if (text == last_hashes_) return last_id_;
  last_id_ =
      database_.value("SELECT id FROM code_record WHERE sweep_id = ?1 AND hashes = ?2", {sweep_id_, text});
  if (last_id_.is_null()) {
    database_.execute("INSERT INTO code_record (sweep_id, hashes) VALUES (?1, ?2)", {sweep_id_, text});
    last_id_ = database_.value("SELECT last_insert_rowid()");
  }
  last_hashes_ = std::move(text);
  return last_id_;
}

void record_run_code(Database& database, const StoredSweep& sweep, const Snapshot& snapshot,
                     const std::optional<std::string>& git_diff) {
  if (snapshot.folder.empty() && !git_diff) return;
  database.transaction([&] {
    // A kept snapshot keeps the diff of the run that took it.
    database.execute(
        R"(UPDATE run_record SET snapshot = nullif(?2, ''), snapshot_workdir = nullif(?3, ''), git_diff = coalesce(?4,
             (SELECT git_diff FROM run_record WHERE sweep_id = ?5 AND snapshot = ?2 AND id < ?1 ORDER BY id DESC)) WHERE id = ?1)",
        {sweep.run.id, snapshot.folder.lexically_relative(sweep.folder).string(), snapshot.workdir.string(),
         git_diff, sweep.id});
  });
}

std::map<std::string, TrialsByVersion> changed_files(const SweepReader& reader) {
  std::map<std::int64_t, Fields> code;
  std::map<std::string, std::set<std::string>> versions;
  reader.database().each_row("SELECT id, hashes FROM code_record WHERE sweep_id = ?1", {reader.sweep().id},
                             [&](const Row& row) {
                               code[row.integer(0)] = parse_json(row.text(1)).value_or(Value()).fields();
                               for (const auto& [file, hash] : code[row.integer(0)])
                                 versions[file].insert(hash.argument());
                             });
  std::erase_if(versions, [](const auto& each) { return each.second.size() == 1; });
  std::map<std::string, TrialsByVersion> changed;
  if (versions.empty()) return changed;
  for (auto& [id, hashes] : code)
    std::erase_if(hashes, [&](const Field& each) { return !versions.contains(each.name); });
  reader.database().each_row(
      R"(SELECT t.trial, code_id FROM trial_record AS t CROSS JOIN attempt_record AS a
           ON (a.sweep_id, a.trial, a.attempt) = (t.sweep_id, t.trial, t.attempts)
         WHERE t.sweep_id = ?1 AND position IS NOT NULL AND t.state IN ('completed', 'pruned') ORDER BY t.trial)",
      {reader.sweep().id}, [&](const Row& row) {
        for (const auto& [file, hash] : code[row.integer(1)])
          changed[file][hash.argument()].push_back(row.integer(0));
      });
  std::erase_if(changed, [](const auto& each) { return each.second.size() == 1; });
  return changed;
}

}  // namespace sweep
