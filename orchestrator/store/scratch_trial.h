#pragma once

#include <optional>

#include "orchestrator/model/timeline.h"
#include "orchestrator/store/entry_writer.h"
#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// Holds the epochs of a saved log, or of a trial that is not recorded, in a temporary database. They then
// take no more memory than those of a stored trial. Its methods throw DatabaseError.
class ScratchTrial {
 public:
  // `host` must outlive it.
  explicit ScratchTrial(const Host& host);

  // Starts again with an empty trial. That is far quicker than making a new database.
  void clear();

  void add(decltype(JournalEntry::event) event);
  // Later events belong to this attempt.
  void set_attempt(int attempt) { attempt_ = attempt; }

  // Call it after the last `add`. The epochs are those of trial 0.
  SweepReader finish();
  // Like `finish`. The timeline has no trial number.
  Timeline finish_as_timeline();

 private:
  Database database_;
  StoredSweep sweep_{.id = 1};
  std::optional<EntryWriter> writer_;  // made anew by `clear`, since it remembers ids
  std::vector<JournalEntry> unwritten_;
  std::size_t unwritten_weight_ = 0;
  int attempt_ = 1;
};

}  // namespace sweep
