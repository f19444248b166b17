#pragma once

#include <span>
#include <string>
#include <unordered_set>

#include "orchestrator/ports/journal.h"
#include "orchestrator/store/catalog.h"
#include "orchestrator/store/code.h"
#include "orchestrator/store/step_writer.h"

namespace sweep {

// Turns journal entries into rows.
class EntryWriter {
 public:
  EntryWriter(Database& database, const StoredSweep& sweep)
      : database_(database), sweep_id_(sweep.id), run_id_(sweep.run.id) {}

  // Writes them in one transaction, which may be tried again after a DatabaseError.
  // Throws EnvironmentError when another run has taken the sweep over.
  // `finish` runs last in the transaction.
  void write(
      std::span<const JournalEntry> entries, bool ends_run, const std::function<void()>& finish = [] {});

 private:
  void add(std::int64_t trial, int attempt, const AttemptBegun& begun);
  void add(std::int64_t trial, int attempt, const JobAssigned& known);
  void add(std::int64_t trial, int attempt, const Launch& launch);
  void add(std::int64_t trial, int attempt, const EpochReport& report);
  void add(std::int64_t trial, int attempt, const StepReport& report);
  void add(std::int64_t trial, int attempt, const UsageReport& report);
  void add(std::int64_t trial, int attempt, const StepWindow& window);
  void add(std::int64_t trial, int attempt, const AttemptEnded& ended);
  void add(std::int64_t trial, int attempt, const SearchEnded& ended);
  void add(std::int64_t trial, int attempt, const PruningWarnings& warnings);
  void add(std::int64_t trial, int attempt, const RunTime& time);
  void insert_usage(std::string_view table, std::int64_t trial, const UsageReport& report);

  Database& database_;
  std::int64_t sweep_id_;
  std::int64_t run_id_;
  MetricIds metric_ids_{database_, sweep_id_};
  CodeIds code_ids_{database_, sweep_id_};
  StepWriter steps_{database_, sweep_id_, metric_ids_};
  std::unordered_set<std::int64_t>
      without_epochs_;  // new trials, whose first report has nothing to supersede
};

}  // namespace sweep
