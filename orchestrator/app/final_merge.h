#pragma once

#include <optional>
#include <string>

#include "orchestrator/platform/open_file_path.h"
#include "orchestrator/store/database.h"

namespace sweep {

// Makes sure that a run's results end up in one file, whatever has happened to the database meanwhile.
class FinalMerge {
 public:
  // Create it before the run. `database` must outlive it.
  explicit FinalMerge(Database& database)
      : database_(database),
        file_(database.path()),
        permissions_(fs::status(database.path()).permissions()) {}

  // Call it after the last commit. It warns if results have to stay in the write-ahead log. If the file was
  // moved or removed, it returns a message that says where the results are now.
  std::optional<std::string> finish();

 private:
  bool merge();
  std::string rescue();

  Database& database_;
  OpenFilePath file_;
  fs::perms permissions_;
};

}  // namespace sweep
