#pragma once

// SQLite applies any write-ahead log that it finds beside a file. A log that is left from another moment, by
// a restored backup or a second `rsync`, then corrupts the file or silently undoes its latest results.
//
// So a counter is raised by the first commit after each merge, and again just before the next merge. A log
// fits a file only if the file's own count lies between the last count that was merged and the log's latest.

#include <cstdint>
#include <optional>

#include "orchestrator/base/file.h"

namespace sweep {

class Database;

// Keeps the counter for one writing connection.
class LogStamp {
 public:
  // Call it once the schema is the latest.
  void note_open(Database& database);

  // Call it inside each write transaction, and `note_commit` if that succeeds.
  void stamp_if_first(Database& database) const;
  void note_commit() { state_ = State::kStamped; }

  // `seal` commits by itself. If it cannot, the merge may still go ahead.
  void seal(Database& database);
  void note_merge();

 private:
  enum class State { kMerged, kStamped, kSealed };

  State state_ = State::kMerged;
  std::int64_t sealed_ = 0;
  std::int64_t merged_ = 0;
};

// If no program has the database open and its log does not fit it, renames the log and returns the new name.
std::optional<fs::path> set_foreign_log_aside(const fs::path& database);

}  // namespace sweep
