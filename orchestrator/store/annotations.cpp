#include "orchestrator/store/annotations.h"

#include "orchestrator/model/json.h"

namespace sweep {

void store_note(const SweepReader& reader, std::int64_t trial, const std::string& text) {
  reader.database().transaction([&] {
    reader.database().execute(
        "UPDATE trial_record SET note = nullif(?3, '') WHERE sweep_id = ?1 AND trial = ?2",
        {reader.sweep().id, trial, text});
  });
}

void store_confirmation(const SweepReader& reader, std::int64_t trial, const Fields& confirmation) {
  reader.database().transaction([&] {
    reader.database().execute("UPDATE trial_record SET confirmation = ?3 WHERE sweep_id = ?1 AND trial = ?2",
                              {reader.sweep().id, trial, confirmation});
  });
}

std::map<std::int64_t, Value> confirmations_by_trial(const SweepReader& reader) {
  std::map<std::int64_t, Value> found;
  reader.database().each_row(
      "SELECT trial, confirmation FROM trial_record WHERE sweep_id = ?1 AND confirmation IS NOT NULL",
      {reader.sweep().id}, [&](const Row& row) { found[row.integer(0)] = parse_json(row.text(1)); });
  return found;
}

void store_replication_verdict(const SweepReader& runs, const Fields& verdict) {
  runs.database().transaction([&] {
    runs.database().execute("UPDATE run_record SET verdict = ?2 WHERE id = ?1",
                            {runs.sweep().run.id, verdict});
  });
}

Value load_replication_verdict(const SweepReader& reader) {
  const Value stored = reader.database().value(
      "SELECT verdict FROM run_record WHERE id = (SELECT run_id FROM sweep_record WHERE name = ?1 AND "
      "is_replication)",
      {replication_name(reader.sweep().name)});
  if (stored.is_null()) return {};
  const auto runs = find_replication(reader.database(), reader.sweep().name);
  return runs && runs->objective == reader.sweep().objective ? Value(parse_json(stored.argument())) : Value();
}

void withdraw_replication_verdict(const SweepReader& reader, std::int64_t trial) {
  const auto withdraw = [&](const StoredSweep& runs) {
    reader.database().execute("UPDATE run_record SET verdict = NULL WHERE id = ?1", {runs.run.id});
  };
  withdraw(reader.sweep());
  const Value verdict = load_replication_verdict(reader);
  for (const Value& row : field(verdict.fields(), "rows").items()) {
    if (field(row.fields(), "trial").integer() == trial)
      withdraw(find_replication(reader.database(), reader.sweep().name).value());
  }
}

}  // namespace sweep
